// Whether a request comes from the page itself, and not from another site in the same browser.

/** On any port, since `ssh -L` may put it on another. */
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?$/;

export interface Arrival {
  host?: string;
  origin?: string;
  /** The header `Sec-Fetch-Site`, for a request that only the page's own script should make. */
  site?: string;
}

/**
 * Why it is turned away, if it is. A name that is not ours is how DNS rebinding looks. No header that a proxy adds is
 * believed, and passing here is no login. `publicOrigin` may be empty.
 */
export function faultOfArrival({ host: given = '', origin, site }: Arrival, publicOrigin: string): string | undefined {
  const host = given.toLowerCase();
  const isLoopback = LOOPBACK.test(host);
  const known = URL.parse(publicOrigin);
  const usualPort = known?.port ? '' : known?.protocol === 'https:' ? ':443' : ':80';
  if (!isLoopback && !(known && [known.host, known.host + usualPort].includes(host)))
    return 'The page is not served under this name. If the address is yours, set web.url to it in config.toml.';
  const own = [publicOrigin, isLoopback && `http://${host}`].filter(Boolean);
  if (origin !== undefined && !own.includes(origin))
    return 'Only the page itself may ask. If you reach it through a proxy, set web.url to that address in config.toml.';
  if (site !== undefined && site !== 'same-origin' && site !== 'none') return 'Only the page itself may ask.';
  return undefined;
}
