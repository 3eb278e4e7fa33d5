import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { PATCH_CUT, type Diff } from '../../../protocol/task.js';
import { nameIn, readPatch } from '../../../text/patch.js';
import { clip, count, visible } from '../../../text/strings.js';
import { Plain } from './bits.js';

/** How many lines are laid out at a time, since a diff may run to megabytes. */
const STEP = 400;
/** So may one line. This many characters count as a line. */
const WIDTH = 100;
const NAMES_LENGTH = 4000;
/** So many files are listed at a time. */
const FILES = 200;
const LOOKS: Record<string, string | undefined> = { '+': 'added', '-': 'removed', '@': 'hunk' };

/** Lines wrap, so that none has an end out of sight. */
export function DiffLines({ lines, named }: { lines: string[]; named?: boolean }): JSX.Element {
  // Within a hunk, "--- x" is the removal of "-- x".
  const isName = (line: string, at: number): boolean =>
    named === true && line.startsWith('--- ') && (at === 0 || lines[at + 1]?.startsWith('@@') === true);
  return (
    <div class="diff">
      {lines.map((line, at) =>
        isName(line, at) ? (
          <div class="name">{visible(line.slice(4))}</div>
        ) : (
          <div class={LOOKS[line.charAt(0)]}>{visible(line) || ' '}</div>
        ),
      )}
    </div>
  );
}

/** No file hides behind a long one. Those that come after many lines start folded. */
export function Changes({ diff }: { diff: Diff }): JSX.Element {
  const [most, setMost] = useState(FILES);
  const files = useMemo(() => {
    const { lines, starts } = readPatch(diff);
    let laidOut = 0;
    return starts.map((start, at) => {
      const own = lines.slice(start + 1, starts[at + 1]);
      const startsOpen = laidOut < 2 * STEP;
      laidOut += Math.min(Math.max(own.length, own.join('').length / WIDTH), STEP);
      return { name: nameIn(lines[start] ?? ''), lines: own, startsOpen };
    });
  }, [diff]);
  return (
    <>
      {diff.patch.endsWith(`\n${PATCH_CUT}`) && <Plain look="strong" text={whatIsCut(diff, files)} />}
      {files.slice(0, most).map((file, at) => (
        <OneFile key={at} {...file} />
      ))}
      {files.length > most && (
        <button type="button" class="button wide" onClick={() => setMost(most * 2)}>
          Read on: {count(files.length - most, 'more file')}
        </button>
      )}
    </>
  );
}

function whatIsCut({ files }: Diff, begun: { name: string }[]): string {
  const names = new Set(begun.map(({ name }) => name));
  const others = files.map(({ path }) => path).filter((path) => !names.has(path));
  const lacking = others.length > 0 ? ` Not shown: ${clip(others.join(', '), NAMES_LENGTH)}` : '';
  return `These changes are too long to show whole.${lacking}`;
}

/** The last of them may be cut short. */
function firstOf(lines: string[], most: number): string[] {
  const first: string[] = [];
  let room = most * WIDTH;
  for (const line of lines.slice(0, most)) {
    if (room > 0) first.push(line.slice(0, room));
    room -= line.length;
  }
  return first;
}

function OneFile({ name, lines, startsOpen }: { name: string; lines: string[]; startsOpen: boolean }): JSX.Element {
  const [shown, setShown] = useState(startsOpen ? STEP : 0);
  const first = firstOf(lines, shown);
  const left = lines.length - first.length + Number(first.at(-1) !== lines[first.length - 1]);
  return (
    <details
      class="file"
      open={shown > 0}
      onToggle={({ currentTarget }) => setShown(currentTarget.open ? shown || STEP : 0)}
    >
      <summary>{name}</summary>
      <DiffLines lines={first} />
      {shown > 0 && left > 0 && (
        <button type="button" class="button" onClick={() => setShown(shown * 2)}>
          Read on: {count(left, 'more line')}
        </button>
      )}
    </details>
  );
}
