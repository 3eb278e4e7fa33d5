// Tells a conversation that is gone from one that cannot be opened just now. Agents have no common error for either.
import * as z from 'zod';
import { RemoteError, type Peer } from '../../transport/rpc.js';
import { text } from '../shared/lenient.js';
import { causeOf, CODES } from './errors.js';

const MOST_PAGES = 200;
/** Stands for the conversation's id, which may itself hold any word. */
const THE_ID = '0id0';
const OURS = String.raw`["'\`]?${THE_ID}["'\`]?`;
/** A login and a connection have sessions too. */
const NOT_ANOTHER = String.raw`(?<!\b(auth\w*|oauth|log-?in|sso|user|your|mcp|https?|browser|db|database) )`;
const IT = String.raw`${NOT_ANOTHER}(previous |saved |stored )?(session|conversation|thread|rollout|chat)s?( ?id(entifier)?)?`;
/** An id has a digit, or is quoted. Any other word makes it something else, such as a session store. */
const AN_ID = String.raw` \S*[\d"'\`]\S*`;
const ID = String.raw`( with id| file)?:?(${AN_ID})?`;
const MISSING = String.raw`((was|is|has been) )?(not found|unknown|gone|deleted|removed|missing(?! \w))|(does not|doesn't|no longer) exists?|(could not|couldn't|cannot|can't) be found`;
const SAYS_GONE = new RegExp(
  [
    String.raw`\b${IT}${ID} (${MISSING})`,
    String.raw`\b(no such|unknown|non-?existent|(could not|couldn't|cannot|can't|unable to|failed to) find( the| a)?) ${IT}(?=$|[:.,]| with|${AN_ID})`,
    String.raw`\bno ${IT} (found|with|exists)\b`,
    String.raw`\binvalid session ?id`,
    // Words that say too little, unless they name this very conversation.
    String.raw`\b(no|invalid) ${IT}:? ${OURS}`,
    String.raw`\b${IT} ${OURS} (has |is )?expired`,
    String.raw`\bnot found: ${OURS}$`,
    String.raw`\bno such file or directory(, open|:) \S*/${THE_ID}\.jsonl?\b`,
  ].join('|'),
  'im',
);
const SAYS_PASSING =
  /\b(locked|busy|in use|timed? ?out|temporar\w+|try again|retry|unavailable|permission denied|E(ACCES|AGAIN|BUSY|CONN\w+|IO|MFILE|NOSPC))\b/i;
/** A store in trouble may also list nothing. */
const NAMES_THE_STORE = /\b(database|db|sqlite\w*|stor(e|age)|disk|corrupt\w*|connect\w*|network|fetch|socket|I\/O)\b/i;

const page = z.object({ sessions: z.array(z.object({ sessionId: z.string() })), nextCursor: text });

/** In doubt it is not gone, since a fresh start cannot be undone. */
export async function isGone(
  error: RemoteError,
  sessionId: string,
  lister: Pick<Peer, 'request'> | undefined,
): Promise<boolean> {
  const cause = causeOf(error).replaceAll(sessionId, THE_ID);
  if (SAYS_PASSING.test(cause)) return false;
  if (error.code === CODES.notFound || SAYS_GONE.test(inWords(cause))) return true;
  return lister !== undefined && !NAMES_THE_STORE.test(cause) && (await isUnlisted(sessionId, lister));
}

export function isPassing(error: unknown): boolean {
  return error instanceof RemoteError && SAYS_PASSING.test(causeOf(error));
}

/** `SessionNotFound` and `session_not_found` say the same. */
function inWords(cause: string): string {
  return cause.replace(/(?<=[a-z])_(?=[a-z])/gi, ' ').replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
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
