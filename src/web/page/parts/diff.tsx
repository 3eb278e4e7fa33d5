import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Diff } from '../../../protocol/task.js';
import { nameIn, readPatch } from '../../../text/patch.js';
import { count, visible } from '../../../text/strings.js';

/** How many lines are laid out at a time, since a diff may run to megabytes. */
const STEP = 400;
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
      laidOut += Math.min(own.length, STEP);
      return { name: nameIn(lines[start] ?? ''), lines: own, startsOpen };
    });
  }, [diff]);
  return (
    <>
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

function OneFile({ name, lines, startsOpen }: { name: string; lines: string[]; startsOpen: boolean }): JSX.Element {
  const [shown, setShown] = useState(startsOpen ? STEP : 0);
  return (
    <details
      class="file"
      open={shown > 0}
      onToggle={({ currentTarget }) => setShown(currentTarget.open ? shown || STEP : 0)}
    >
      <summary>{name}</summary>
      <DiffLines lines={lines.slice(0, shown)} />
      {shown > 0 && lines.length > shown && (
        <button type="button" class="button" onClick={() => setShown(shown * 2)}>
          Read on: {count(lines.length - shown, 'more line')}
        </button>
      )}
    </details>
  );
}
