ringfence call verify --from +15555550142
