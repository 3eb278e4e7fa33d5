import { expect } from 'vitest';

/** Does with a pairing link what the page does. */
export async function pairBrowser(link: string) {
  const { origin, hash } = new URL(link);
  const headers = { origin, authorization: `Bearer ${/\w+$/.exec(hash)![0]}`, 'user-agent': 'iPhone' };
  expect((await fetch(`${origin}/api/pair`, { method: 'POST', headers })).status).toBe(200);
}
