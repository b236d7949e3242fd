sed -i.right 's/guard: event.cents/guard: event.cent/' donate/flow.yaml
ringfence check donate/flow.yaml
