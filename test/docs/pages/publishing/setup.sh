sed 's/Tea or/Is it tea or/' poll.yaml > first.yaml
ringfence publish first.yaml
