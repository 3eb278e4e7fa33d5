// Everything that a request passes before it is answered.
import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import type { Nexus } from '../client/nexus.js';
import { codeOf, NexusError } from '../protocol/errors.js';
import { faultOfArrival } from './hosts.js';
import { Refusal } from './refusal.js';

const BODY_KIB = 512;
/** In a minute. Behind a proxy all callers have one address, so strangers share theirs. */
const RATES = { strangers: 60, reads: 600, actions: 120 };
const SELF = ["'self'"];
const NONE = ["'none'"];

export interface Admitted {
  Variables: { device: { id: string; token: string } };
}

export const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    manifestSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
  xFrameOptions: 'DENY',
  // It would bind every other server on that host too.
  strictTransportSecurity: false,
});

export const smallBodies = bodyLimit({
  maxSize: BODY_KIB * 1024,
  onError: () => {
    throw new Refusal(413, 'over_limit', `That is over the limit of ${BODY_KIB} KiB. Send less.`);
  },
});

export class Door {
  readonly #limiters = {
    strangers: new RateLimiterMemory({ points: RATES.strangers, duration: 60 }),
    reads: new RateLimiterMemory({ points: RATES.reads, duration: 60 }),
    actions: new RateLimiterMemory({ points: RATES.actions, duration: 60 }),
  };

  constructor(
    private readonly nexus: Nexus,
    private readonly publicOrigin: () => string,
  ) {}

  readonly ownPageOnly: MiddlewareHandler = async ({ req }, next) => {
    // A link in a notice opens the page from another site, which is fine.
    const site = req.path.startsWith('/api/') ? req.header('sec-fetch-site') : undefined;
    const fault = faultOfArrival({ host: req.header('host'), origin: req.header('origin'), site }, this.publicOrigin());
    if (fault) throw new NexusError('forbidden', fault);
    await next();
  };

  readonly pairedOnly: MiddlewareHandler<Admitted> = async (context, next) => {
    const device = await this.trade(context, async (token) => ({ ...(await this.nexus.checkDevice(token)), token }));
    await this.#count(context, context.req.method === 'POST' ? 'actions' : 'reads', device.id);
    context.set('device', device);
    await next();
  };

  /** Only a wrong secret counts against strangers, so that no flood locks the owner out. A right one cannot be guessed. */
  async trade<T>(context: Context, use: (secret: string) => Promise<T>): Promise<T> {
    const [, secret] = /^Bearer +([\w-]{1,128})$/i.exec(context.req.header('authorization') ?? '') ?? [];
    if (!secret) throw new NexusError('bad_token', 'This needs a token. Run "nexus web", and open its link.');
    try {
      return await use(secret);
    } catch (error) {
      if (codeOf(error) === 'bad_token') await this.#count(context, 'strangers', 'all');
      throw error;
    }
  }

  async #count(context: Context, kind: keyof typeof RATES, who: string): Promise<void> {
    await this.#limiters[kind].consume(who).catch(({ msBeforeNext }: RateLimiterRes) => {
      const seconds = Math.ceil(msBeforeNext / 1000);
      context.header('Retry-After', String(seconds));
      throw new Refusal(429, 'over_limit', `There have been too many requests. Try again in ${seconds} s.`);
    });
  }
}
