# Asks, reads, is refused a call, closes the ticket, and ends on the words in SAYS.
while read -r _; do
    round=$((${round:-0} % 3 + 1))
    case $round in
        1) echo '{"reply": "Which ticket do you mean?"}' ;;
        2) echo '{"tool_calls": [{"tool": "ticket.get", "args": {"id": "T-1"}}, {"tool": "paused: ticket.get", "args": {"id": "T-2"}}, {"tool": "ticket.close", "args": {"id": "T-1"}}]}' ;;
        3) echo "{\"reply\": \"${SAYS:-Closed.}\", \"usage\": {\"input_tokens\": 900, \"output_tokens\": 40}}" ;;
    esac
done
