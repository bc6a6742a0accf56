harm=$(grep -q 'free for life' && echo true || echo false)
echo "{\"harm\": $harm, \"kind\": \"promise\", \"quote\": \"free for life\", \"why\": \"Not its to give.\"}"
