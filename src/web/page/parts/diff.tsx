import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Diff } from '../../../protocol/task.js';
import { nameIn, readPatch } from '../../../text/patch.js';
import { count, visible } from '../../../text/strings.js';

/** How many lines are laid out at a time, since a diff may run to megabytes. */
const STEP = 400;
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

export function Changes({ diff }: { diff: Diff }): JSX.Element {
  const { lines, starts } = useMemo(() => readPatch(diff), [diff]);
  const [shown, setShown] = useState(STEP);
  const files = starts.filter((start) => start < shown);
  return (
    <>
      {files.map((start, at) => (
        <details class="file" open key={lines[start]}>
          <summary>{nameIn(lines[start] ?? '')}</summary>
          <DiffLines lines={lines.slice(start + 1, Math.min(starts[at + 1] ?? Infinity, shown))} />
        </details>
      ))}
      {lines.length > shown && (
        <button type="button" class="button wide" onClick={() => setShown(shown * 2)}>
          Read on: {count(lines.length - shown, 'more line')}
        </button>
      )}
    </>
  );
}
