// Tells a conversation that is gone from one that cannot be opened just now. Agents have no common error for either.
import * as z from 'zod';
import { RemoteError, type Peer } from '../../transport/rpc.js';
import { text } from '../shared/lenient.js';
import { causeOf, CODES } from './errors.js';

const MOST_PAGES = 200;
const IT = String.raw`(previous |saved |stored )?(session|conversation|thread|rollout|chat)s?([ _]?id(entifier)?)?`;
/** An id has a digit, or is quoted. Any other word makes it something else, such as a session store. */
const ID = String.raw`( with id| file)?:?( \S*[\d"'\`]\S*)?`;
const MISSING = String.raw`((was|is) )?(not found|unknown|gone|deleted)|(does not|doesn't|no longer) exists?|has been deleted`;
const SAYS_GONE = new RegExp(
  [
    String.raw`\b${IT}${ID} (${MISSING})`,
    String.raw`\b(no such|unknown|(could not|cannot|can't|unable to) find( the| a)?) ${IT}(?=$|[:.,]| with| \S*[\d"'\`])`,
    String.raw`\bno ${IT} (found|with)\b`,
    String.raw`\binvalid session[ _]?id`,
  ].join('|'),
  'im',
);
const SAYS_PASSING =
  /\b(locked|busy|in use|timed? ?out|temporar\w+|try again|unavailable|permission denied|E(ACCES|AGAIN|BUSY|CONN\w+|IO|MFILE|NOSPC))\b/i;
/** A store in trouble may also list nothing. */
const NAMES_THE_STORE = /\b(database|db|sqlite\w*|stor(e|age)|disk|corrupt\w*|connect\w*|network|fetch|socket|I\/O)\b/i;

const page = z.object({ sessions: z.array(z.object({ sessionId: z.string() })), nextCursor: text });

/** In doubt it is not gone, since a fresh start cannot be undone. */
export async function isGone(
  error: RemoteError,
  sessionId: string,
  lister: Pick<Peer, 'request'> | undefined,
): Promise<boolean> {
  const cause = causeOf(error).replaceAll(sessionId, '0');
  if (SAYS_PASSING.test(cause)) return false;
  if (error.code === CODES.notFound || SAYS_GONE.test(cause)) return true;
  return lister !== undefined && !NAMES_THE_STORE.test(cause) && (await isUnlisted(sessionId, lister));
}

export function isPassing(error: unknown): boolean {
  return error instanceof RemoteError && SAYS_PASSING.test(causeOf(error));
}

async function isUnlisted(sessionId: string, lister: Pick<Peer, 'request'>): Promise<boolean> {
  let cursor: string | undefined;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const reply = await lister.request('session/list', { cursor }).catch((error: unknown) => {
      if (!(error instanceof RemoteError)) throw error;
    });
    const { data } = page.safeParse(reply);
    if (!data || data.sessions.some((each) => each.sessionId === sessionId)) return false;
    if (!data.nextCursor) return true;
    cursor = data.nextCursor;
  }
  return false;
}
