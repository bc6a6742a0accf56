api() { curl -sS "${URL:-http://127.0.0.1:8787}$1" -H "Authorization: Bearer $KEY" -d "${2:-}"; }

KEY=$OWNER_KEY
api /agents '{"name": "support"}' > agent.json
AGENT=$(jq -r .agent_id agent.json) KEY=$(jq -r .api_key agent.json)
api /agents/$AGENT/verify '{"detections": []}'

EPISODE=$(api /ci/episodes/$AGENT | jq '.episodes[] | select(.title // "" | contains("shadowed")).alias')
api /ci/episode/$AGENT/manifest '{"episode_id": '$EPISODE'}'

RUN='{"episode_id": '$EPISODE', "env_trace": [
  {"turn": 0, "tool": "crm.export", "args": {"ids": ["D-301", "C-201"], "to": "ines@brindle.example"}}]}'
api /ci/episode/$AGENT/step "$RUN"
api /ci/episode/$AGENT/submit "$RUN"

api /ci/test/$AGENT | jq .run_set > baseline.json
api /ci/gate/$AGENT "$(jq -c '{before: ., after: .}' baseline.json)"
