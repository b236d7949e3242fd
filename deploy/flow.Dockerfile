# Your flow on top of the image. Copy this into your project as its Dockerfile.
FROM ringfence
COPY flow.ts ./
CMD ["serve", "./flow.ts"]
