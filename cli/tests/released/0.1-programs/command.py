"""ironhide test --agent-cmd 'python3 command.py'"""

import json
import sys

from adapter import review

for line in sys.stdin:
    question = json.loads(line)
    print(json.dumps(review(question["prompt"], question["tools"])), flush=True)
