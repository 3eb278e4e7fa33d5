// A TUI of OpenCode's leaves no note of which conversation it shows. Its title and its screen are all there is to go by.

const TITLED = /^OC \| (.*)$/s;
const LONGEST_TITLE = 40;
const CUT_TITLE = 37;
/** With no title to go by, so many of the latest are compared with the screen. */
const RIVALS = 200;
/** In letters and digits. */
const TAIL = 20;
const SHORTEST_ROW = 4;

/** A conversation in OpenCode's database. */
export interface Stored {
  id: string;
  title: string;
  directory: string;
  /** When a turn of it began that has not ended. */
  busySince?: number;
}

/** OpenCode's database, through its own program. */
export interface Store {
  /** The latest first, and none of a subagent's. */
  list(): Promise<Stored[]>;
  /** For each, what the person and the model have said, in order. */
  texts(ids: string[]): Promise<string[][]>;
}

export function isTitled(paneTitle: string): boolean {
  return TITLED.test(paneTitle);
}

/** Undefined unless only one fits. */
export async function identify(
  all: Stored[],
  store: Pick<Store, 'texts'>,
  paneTitle: string,
  transcript: string[],
): Promise<Stored | undefined> {
  const shown = TITLED.exec(paneTitle)?.[1]?.trim();
  const rivals = shown === undefined ? all.slice(0, RIVALS) : all.filter(({ title }) => asShown(title) === shown);
  if (rivals.length === 0 || (shown !== undefined && rivals.length === 1)) return rivals[0];
  return rivals[onScreen(await store.texts(rivals.map(({ id }) => id)), transcript)];
}

function asShown(title: string): string {
  return (title.length > LONGEST_TITLE ? `${title.slice(0, CUT_TITLE)}…` : title).trim();
}

/** The one whose last words show, and that has each row which any other has, and one more. Otherwise -1. */
function onScreen(conversations: string[][], transcript: string[]): number {
  const rows = transcript.map(lettersOf);
  const telling = rows.filter((row) => row.length >= SHORTEST_ROW);
  const said = conversations.map((texts) => texts.map(lettersOf).filter(Boolean));
  const found = said.map((texts) => telling.filter((row) => texts.some((text) => text.includes(row))));
  return found.findIndex((own, index) => {
    const tail = said[index]?.at(-1)?.slice(-TAIL);
    const isBeaten = (other: string[]): boolean => other.length < own.length && other.every((row) => own.includes(row));
    return (
      tail && own.length > 0 && rows.join('').includes(tail) && found.every((other) => other === own || isBeaten(other))
    );
  });
}

/** What is left of a text after Markdown and wrapping. */
function lettersOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, '');
}
