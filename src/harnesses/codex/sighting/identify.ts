// Which thread a TUI shows. It keeps earlier ones open after /new or /resume, and does not say which is in front.
import type { OpenThread } from './open-threads.js';

const HEADER = />_ OpenAI Codex/;
/** A prompt or an answer, or the composer. */
const ENTRY = /^[›»•] /;
const PROMPT = /^[›»] /;
const TAIL_LENGTH = 40;

const UNKNOWN = 'Nexus cannot tell which conversation it shows. Send it a prompt, then try again.';
const SHARED = 'Its conversation was opened by another Codex that still runs. Exit that one, then try again.';

/** The thread is null if nothing has been said in it. */
export type Identity = { thread: OpenThread | null } | { doubt: string };

/** `mayResume`: its arguments pick a conversation. */
export function identify(
  threads: OpenThread[],
  { rows, title, mayResume }: { rows: string[]; title: string; mayResume: boolean },
): Identity {
  const shown = rows.slice(
    Math.max(
      0,
      rows.findLastIndex((row) => HEADER.test(row)),
    ),
  );
  const used = threads.filter(({ isRoot, lastTurn, forkOf }) => isRoot && (lastTurn ?? forkOf));
  const own = used.filter(isOwn);
  const isNamed = ({ name }: OpenThread): boolean => name !== undefined && title.includes(name);

  const [only, rival] = narrow(
    narrow(
      used.filter((thread) => endsOn(thread, shown)),
      isOwn,
    ),
    isNamed,
  );
  // A fork that has had no turn looks just like its parent, until that has had another.
  const isTwin = ({ id, forkOf, lastTurn }: OpenThread): boolean =>
    forkOf === only?.id && !lastTurn && madeAt(id) > (only?.lastTurn?.startedAt ?? Infinity);
  if (rival || own.some(isTwin)) return { doubt: UNKNOWN };
  if (only) return only.opener === 'another' ? { doubt: SHARED } : settle(only);

  if (shown.filter((row) => ENTRY.test(row)).length <= 1 && !used.some(isNamed)) {
    const empty = threads.filter((thread) => isOwn(thread) && thread.isRoot && !used.includes(thread));
    const isLatest = ({ id }: OpenThread): boolean => own.every((each) => (each.lastTurn?.startedAt ?? 0) < madeAt(id));
    if (empty.some(isLatest) || (own.length === 0 && !mayResume)) return { thread: null };
  }
  // A prompt that none of them ends on is of a thread that cannot be seen from here.
  if (shown.filter((row) => PROMPT.test(row)).length > 1) return { doubt: UNKNOWN };
  const [sole, other] = narrow(own, isNamed);
  const isOutnamed = used.some((thread) => thread !== sole && isNamed(thread));
  return sole && !other && (isNamed(sole) || (own.length === 1 && !isOutnamed)) ? settle(sole) : { doubt: UNKNOWN };
}

function settle(thread: OpenThread): Identity {
  if (thread.keptIn === undefined) return { thread };
  return {
    doubt: `Its conversation is kept in ${thread.keptIn}, whose background server it uses, and not in its own CODEX_HOME. Exit it, and launch it with that home and "resume ${thread.id}".`,
  };
}

function isOwn({ opener }: OpenThread): boolean {
  return opener === 'this';
}

function narrow(threads: OpenThread[], prefers: (thread: OpenThread) => boolean): OpenThread[] {
  return threads.some(prefers) ? threads.filter(prefers) : threads;
}

/** Whether the rows end on its last turn. Only a long answer tells that without its prompt. */
function endsOn({ lastTurn }: OpenThread, rows: string[]): boolean {
  if (!lastTurn) return false;
  const prompts = rows.flatMap((row, at) => (PROMPT.test(row) ? at : []));
  // The very last is the composer.
  const at = prompts.at(-2);
  const answer = lettersOf(lastTurn.answer).slice(-TAIL_LENGTH);
  if (!lettersOf(rows.slice(at).join('')).includes(answer)) return false;
  if (at === undefined) return answer.length === TAIL_LENGTH;
  const [shown, asked] = [lettersOf(rows[at] ?? ''), lettersOf(lastTurn.prompt)];
  return asked.startsWith(shown) && lettersOf(rows.slice(at).join('')).startsWith(asked.slice(0, TAIL_LENGTH));
}

/** What is left of a text once it has been wrapped and its Markdown drawn. */
function lettersOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, '');
}

/** An id starts with its time, in epoch milliseconds. */
function madeAt(id: string): number {
  return Number.parseInt(id.replace('-', '').slice(0, 12), 16);
}
