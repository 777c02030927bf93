import rateLimit, { normalizeIP } from "@fastify/rate-limit";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { ServiceError } from "../../jobs/errors.js";
import { type ApiKey, findKey, presentedKey } from "./keys.js";

const timeWindow = 60_000;
const wrongKeysPerMinute = 60;
/** How many addresses are remembered for each key. */
const maxFamiliar = 10_000;

type Allowance = Awaited<ReturnType<ReturnType<FastifyInstance["createRateLimit"]>>>;
export type Authenticate = (request: FastifyRequest, reply: FastifyReply) => Promise<ApiKey>;

function enforce(allowance: Allowance, reply: FastifyReply, reason: string): void {
  if (allowance.isAllowed || !allowance.isExceeded) return;
  reply.header("retry-after", allowance.ttlInSeconds);
  throw new ServiceError({ code: "rate-limited", detail: `${reason} Try again in ${allowance.ttlInSeconds} s.` });
}

function challenge(reply: FastifyReply, fault: string): ServiceError {
  reply.header("www-authenticate", ['Basic realm="shaderopt"', 'Bearer realm="shaderopt"']);
  const advice = "Send one as `Authorization: Bearer KEY`, or as the password when a browser asks.";
  return new ServiceError({ code: "unauthorized", detail: `${fault} ${advice}` });
}

/** Finds each request's key and counts its use. The counts are this process's own, so they cannot fail with Redis. */
export async function authenticator(
  app: FastifyInstance,
  keys: readonly ApiKey[],
  requestsPerMinute: number,
): Promise<Authenticate> {
  await app.register(rateLimit, { global: false, timeWindow });
  const wrongKeys = app.createRateLimit({ max: wrongKeysPerMinute });
  const accounts = new Map(
    keys.map((key) => {
      const requests = app.createRateLimit({ max: requestsPerMinute, keyGenerator: () => "all" });
      return [key, { requests, familiar: new Set<string>() }];
    }),
  );
  const tooManyWrong = `This address has sent over ${wrongKeysPerMinute} wrong API keys in a minute.`;
  const tooMany = `This key is at its limit of ${requestsPerMinute} requests a minute (SHADEROPT_REQUESTS_PER_MINUTE).`;

  return async (request, reply) => {
    const presented = presentedKey(request.headers.authorization);
    if (presented === undefined) throw challenge(reply, "The service needs an API key.");
    const key = findKey(keys, presented);
    const account = key && accounts.get(key);
    if (!account) {
      enforce(await wrongKeys(request), reply, tooManyWrong);
      throw challenge(reply, "The API key is not known.");
    }
    // A guess that is right is refused like the others, or guessing would have no bound. A key that has worked from
    // this address is no guess, so one bad client does not lock out all who share a proxy with it.
    const address = normalizeIP(request.ip);
    if (!account.familiar.has(address)) {
      enforce(await wrongKeys(request, { increment: false }), reply, tooManyWrong);
      if (account.familiar.size === maxFamiliar) account.familiar.clear();
      account.familiar.add(address);
    }
    enforce(await account.requests(request), reply, tooMany);
    return key;
  };
}
