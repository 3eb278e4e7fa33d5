import { statSync } from 'node:fs';
import { isDisconnect } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Row } from '../../protocol/row.js';
import { isLiveOnly, textOfRow } from '../../protocol/row-text.js';
import { linesForward } from '../../store/lines.js';
import { checkRecordFormat, parseRow, recordPath } from '../../store/record.js';
import { deferred, within } from '../../system/deferred.js';
import type { Member } from '../agents/member.js';
import type { Call } from './call.js';

/** Past this, stored rows go out without the live rows that a frozen host still holds. */
const CATCH_UP_MS = 1000;
/** About what a row takes besides its text. */
const ROW_BYTES = 100;

/**
 * Streams a record until its agent is removed or the client goes. Stored rows always come from the file, at the
 * client's pace, so none is missed or repeated. Live rows come from the host, and are put between them.
 */
export async function followRecord(
  member: Member,
  from: number,
  { daemon: { home, events, faults }, connection: { signal }, emitAll }: Call<'log'>,
): Promise<void> {
  const reader = new RecordReader(recordPath(home, member.id), from);
  let news = deferred();
  const wake = (id: string): void => void (id === member.id && news.resolve());
  events.follow('agent', signal, wake);
  events.follow('removed', signal, wake);
  events.follow('trimmed', signal, (id) => id === member.id && reader.startOver());
  events.follow('action', signal, () => news.resolve());
  events.follow('row', signal, (id, row) => {
    if (id === member.id && isLiveOnly(row)) reader.addLive(row);
    wake(id);
  });
  signal.addEventListener('abort', () => news.resolve());
  // A host sends the rows that it holds before it answers this.
  const watch = async (on: boolean): Promise<unknown> =>
    member.link.host?.call('watch', { on }).catch((error: unknown) => {
      if (!isDisconnect(error)) faults.report(`The record of ${member.label} cannot be followed`, error, member.label);
    });

  member.watchers++;
  void watch(true).then(() => news.resolve());
  try {
    while (!signal.aborted && !member.removed) {
      news = deferred();
      // The file can be ahead of the socket, and its rows would overtake the live ones that lead up to them.
      if (reader.lookAhead()) await within(CATCH_UP_MS, watch(true));
      await emitAll(reader.unread());
      await news.promise;
    }
  } finally {
    if (--member.watchers === 0) void watch(false);
  }
}

/** Reads a growing record, and puts each live row in its place: after the stored row whose `seq` it carries. */
class RecordReader {
  /** How far it has read, and may read. Trimming the file makes both meaningless, and gives a new pair. */
  #span: { offset: number; end: number };
  #lastSeq = 0;
  #live: Row[] = [];
  #liveBytes = 0;

  constructor(
    private readonly path: string,
    offset: number,
  ) {
    checkRecordFormat(path);
    this.#span = { offset, end: offset };
  }

  addLive(row: Row): void {
    if (this.#liveBytes > LIMITS.backlogBytes) return;
    this.#live.push(row);
    this.#liveBytes += weightOf(row);
  }

  startOver(): void {
    this.#span = { offset: 0, end: 0 };
  }

  /** Lets `unread` go as far as the file now does, and says whether there is more in it. */
  lookAhead(): boolean {
    this.#span.end = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    return this.#span.end > this.#span.offset;
  }

  *unread(): Generator<Row | undefined> {
    const span = this.#span;
    for (const { text, end } of linesForward(this.path, span.offset)) {
      if (end > span.end) break;
      span.offset = end;
      const row = parseRow(text);
      const isNew = row !== undefined && row.seq > this.#lastSeq;
      if (isNew) {
        yield* this.#takeLive();
        this.#lastSeq = row.seq;
      }
      yield isNew ? row : undefined;
    }
    yield* this.#takeLive();
  }

  /** Those that follow the last stored row. Earlier ones came too late, and later ones wait for their own. */
  #takeLive(): Row[] {
    const due = this.#live.filter(({ seq }) => seq === this.#lastSeq);
    this.#live = this.#live.filter(({ seq }) => seq > this.#lastSeq);
    this.#liveBytes = this.#live.reduce((sum, row) => sum + weightOf(row), 0);
    return due;
  }
}

function weightOf(row: Row): number {
  return ROW_BYTES + textOfRow(row).length;
}
