// Requests that a dialler makes over its link.
import * as z from 'zod';
import type { ItemOf, Method, Params, Results } from '../../protocol/daemon-api.js';
import { codeOf, messageOf, NexusError, type ErrorCode } from '../../protocol/errors.js';
import { farText } from '../../protocol/far-views.js';
import type { Said } from '../../protocol/link-api.js';
import type { Principal } from '../../protocol/principal.js';
import { deferred } from '../../system/deferred.js';
import { LinkError } from './carrier.js';
import { FORWARDABLE, type Source } from './forwardable.js';
import type { Link } from './link.js';
import { ourAdvice, type Terms } from './terms.js';
import { givesScopedName } from './unscoped.js';

/** How many frames of one channel's items may be on their way, or unread. */
export const FRAMES_AHEAD = 8;

export interface Calling<M extends Method> {
  by: Principal;
  /** A person is at the desk, so what they are shown counts as seen. Default: whether `by` is the person. */
  present?: boolean;
  signal?: AbortSignal;
  onItem?: (item: ItemOf<M>) => unknown;
}

export class Calls {
  readonly #readers = new Map<number, (items: unknown[]) => void>();

  constructor(
    private readonly link: Link,
    private readonly source: Source,
    private readonly far: Pick<Said<'hello'>, 'can' | 'version'>,
  ) {}

  take({ channel, items }: Said<'items'>): void {
    this.#readers.get(channel)?.(items);
  }

  async call<M extends Method>(method: M, params: Params<M>, calling: Calling<M>): Promise<Results[M]> {
    const { link, source, far } = this;
    const { by, present = by.kind === 'person', signal, onItem } = calling;
    const reading = FORWARDABLE[method];
    // `fresh` came with `set`, and an earlier release would drop it unread.
    const needed = (params as { fresh?: boolean }).fresh ? 'set' : method;
    if (!reading || !far.can.includes(needed) || (!link.takesScopes && givesScopedName(params as object))) {
      throw new NexusError(
        'not_possible',
        `${source.name} runs Nexus ${far.version}, which cannot do this. Upgrade it with "nexus machine connect ${source.name} --install".`,
      );
    }

    const failed = deferred<never>();
    let read = Promise.resolve();
    let unread = 0;
    let own = 0;
    const readFrame = async (items: unknown[]): Promise<void> => {
      for (const raw of items) {
        const item = reading.item?.(raw, source);
        if (item !== undefined && this.#readers.has(own)) await onItem?.(item);
      }
      unread--;
      link.tell('more', { channel: own });
    };
    try {
      return await link.onChannel(signal, async (channel) => {
        this.#readers.set((own = channel), (items) => {
          if (++unread > FRAMES_AHEAD) return link.reject('more than was asked for');
          read = read.then(() => readFrame(items)).catch(failed.reject);
        });
        const asked = link.ask('call', { channel, method, params, by: { ...by, present } });
        const answered = asked.catch((error: unknown) => Promise.reject(farError(source, error))).finally(() => read);
        return reading.result(await Promise.race([failed.promise, answered]), source);
      });
    } catch (error) {
      if (!(error instanceof z.ZodError)) throw error;
      link.reject(`an answer to "${method}" that is not valid`);
      throw await link.closed;
    } finally {
      this.#readers.delete(own);
    }
  }
}

/** A refusal from over there, which says so, and cannot pass for the loss of a link or a fault of this daemon. */
export function farError(terms: Terms, error: unknown): NexusError {
  if (error instanceof LinkError) return error;
  const code = String(codeOf(error));
  const isFit = /^[a-z_]{1,32}$/.test(code) && !['internal', 'disconnected', 'unreachable'].includes(code);
  const said = ourAdvice(terms, farText.parse(messageOf(error)));
  return new NexusError(isFit ? (code as ErrorCode) : 'not_possible', `On ${terms.name}: ${said}`);
}
