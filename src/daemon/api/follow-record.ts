import type { Row } from '../../protocol/row.js';
import { isLiveOnly } from '../../protocol/row-text.js';
import { linesForward } from '../../store/lines.js';
import { checkRecordFormat, parseRow, recordPath } from '../../store/record.js';
import { deferred } from '../../system/deferred.js';
import type { Member } from '../agents/member.js';
import type { Call } from './call.js';

const MOST_LIVE_ROWS = 1000;

/**
 * Streams a record until its agent is removed or the client goes. Stored rows always come from the file, at the
 * client's pace, so none is missed or repeated. A live row is dropped if the client falls behind, or if the stored
 * row that finishes it was read first.
 */
export async function followRecord(
  member: Member,
  from: number,
  { daemon, connection: { signal }, emitAll }: Call<'log'>,
): Promise<void> {
  const reader = new RecordReader(recordPath(daemon.home, member.id), from);
  let news = deferred();
  const wake = (source: Member): void => void (source === member && news.resolve());
  daemon.events.follow('agent', signal, wake);
  daemon.events.follow('removed', signal, wake);
  daemon.events.follow('row', signal, (source, row) => {
    if (source === member && isLiveOnly(row)) reader.addLive(row);
    wake(source);
  });
  signal.addEventListener('abort', () => wake(member));
  const watch = (on: boolean): void =>
    void member.host?.call('watch', { on }).then(
      () => wake(member),
      () => {},
    );

  member.watchers++;
  watch(true);
  try {
    while (!signal.aborted && !member.removed) {
      news = deferred();
      await emitAll(reader.unread());
      await news.promise;
    }
  } finally {
    if (--member.watchers === 0) watch(false);
  }
}

/** Reads a growing record, and puts each live row in its place: after the stored row whose `seq` it carries. */
class RecordReader {
  #lastSeq = 0;
  #live: Row[] = [];

  constructor(
    private readonly path: string,
    private offset: number,
  ) {
    checkRecordFormat(path);
  }

  addLive(row: Row): void {
    if (this.#live.length < MOST_LIVE_ROWS) this.#live.push(row);
  }

  *unread(): Generator<Row | undefined> {
    for (const { text, end } of linesForward(this.path, this.offset)) {
      const row = parseRow(text);
      if (row) yield* this.#takeLive(row.seq);
      this.offset = end;
      this.#lastSeq = row?.seq ?? this.#lastSeq;
      yield row;
    }
    yield* this.#takeLive(Infinity);
  }

  #takeLive(before: number): Row[] {
    const due = this.#live.filter(({ seq }) => seq >= this.#lastSeq && seq < before);
    this.#live = this.#live.filter(({ seq }) => seq >= before);
    return due;
  }
}
