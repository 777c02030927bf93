FROM node:26-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
# Without scripts, the build waits for the sources. Native modules come prebuilt.
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build

FROM node:26-trixie-slim AS dependencies
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --omit=dev --ignore-scripts

FROM node:26-trixie-slim
COPY --from=dependencies /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY package.json docker/healthcheck.js /app/
ENV NODE_ENV=production HOST=0.0.0.0 PORT=8080 SHADEROPT_WORKER_PORT=8081
# The base image's user "node" and its home, which holds the embedded form's data. The code stays root's.
USER 1000:1000
WORKDIR /home/node
EXPOSE 8080 8081
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["node", "/app/healthcheck.js"]
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve"]
