# Slotpool's command line, for a sequencer, a node or the results service. From the repository's root:
#   docker build -f ops/Dockerfile -t slotpool .
FROM node:22-bookworm-slim

WORKDIR /opt/slotpool
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev --ignore-scripts && npm cache clean --force
COPY . .
# The build makes the prover's kernel, which a service could not write later.
RUN npm run build && install -d -o node -g node /data

USER node
VOLUME /data
EXPOSE 4282 4284
ENTRYPOINT ["node", "cli/slotpool.js"]
