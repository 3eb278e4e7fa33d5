// The only code of `harness add` that talks HTTP.
import { DOWNLOAD_LIMITS, MIB } from '../../protocol/adding.js';
import { messageOf } from '../../protocol/errors.js';

interface Bounds {
  bytes: number;
  ms: number;
  signal?: AbortSignal;
}

const REDIRECTS = [301, 302, 303, 307, 308];

export function faultOfUrl(text: string): string | undefined {
  if (!URL.canParse(text)) return 'it is no URL';
  const url = new URL(text);
  if (url.username || url.password) return 'it holds a user name or a password';
  if (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url))) return undefined;
  return 'only https is allowed, or http on loopback';
}

/** A server elsewhere may not send us to one on this machine. */
export function faultOfRedirect(from: URL, to: URL): string | undefined {
  return faultOfUrl(to.href) ?? (isLoopback(to) && !isLoopback(from) ? 'that is on this machine' : undefined);
}

function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

export function tooLarge(bytes: number): Error {
  return new Error(`it is over the limit of ${Math.round(bytes / MIB)} MiB`);
}

/** Hands the body to `take`, piece by piece. An error's message is a clause that says why it failed. */
export async function fetchInto(url: string, bounds: Bounds, take: (piece: Uint8Array) => void): Promise<void> {
  const fault = faultOfUrl(url);
  if (fault) throw new Error(fault);
  const stop = new AbortController();
  const giveUp = (ms: number, why: string): NodeJS.Timeout =>
    setTimeout(() => stop.abort(new Error(`${why} ${ms / 1000} s`)), ms);
  const whole = giveUp(bounds.ms, 'it took over');
  const silence = giveUp(DOWNLOAD_LIMITS.silenceMs, 'nothing came for');
  const onAbort = (): void => stop.abort();
  bounds.signal?.throwIfAborted();
  bounds.signal?.addEventListener('abort', onAbort);
  try {
    const { body, headers } = await follow(new URL(url), stop.signal);
    if (Number(headers.get('content-length')) > bounds.bytes) throw tooLarge(bounds.bytes);
    let size = 0;
    for await (const piece of (body ?? []) as AsyncIterable<Uint8Array>) {
      silence.refresh();
      if ((size += piece.length) > bounds.bytes) throw tooLarge(bounds.bytes);
      take(piece);
    }
  } catch (error) {
    // All that fetch itself says is "fetch failed".
    const cause = error instanceof TypeError && (error.cause as NodeJS.ErrnoException | undefined);
    throw cause ? new Error(messageOf(cause) || cause.code) : error;
  } finally {
    clearTimeout(whole);
    clearTimeout(silence);
    bounds.signal?.removeEventListener('abort', onAbort);
    stop.abort();
  }
}

async function follow(url: URL, signal: AbortSignal, hops = 0): Promise<Response> {
  const response = await fetch(url, { redirect: 'manual', signal });
  if (response.ok) return response;
  await response.body?.cancel();
  const location = REDIRECTS.includes(response.status) && response.headers.get('location');
  if (!location) throw new Error(`the server answered ${response.status}`);
  if (hops === DOWNLOAD_LIMITS.redirects) throw new Error(`it redirects more than ${hops} times`);
  const next = new URL(location, url);
  const fault = faultOfRedirect(url, next);
  if (fault) throw new Error(`it redirects to ${next.href.slice(0, 200)}, and ${fault}`);
  return follow(next, signal, hops + 1);
}
