import type { SearchHit } from '../protocol/daemon-api.js';
import { textOfRow } from '../protocol/row-text.js';
import type { Paint } from '../text/paint.js';
import { oneLine } from '../text/strings.js';
import { moment } from '../text/words.js';

const CONTEXT_LENGTH = 50;

/** One match: whose record, when, who spoke, and the words around it. */
export function hitLine(hit: SearchHit, searched: string, paint: Paint): string {
  const text = oneLine(textOfRow(hit));
  const wanted = oneLine(searched);
  const found = text.toLowerCase().indexOf(wanted.toLowerCase());
  const [start, end] = found === -1 ? [0, 0] : [found, found + wanted.length];
  const before = (start > CONTEXT_LENGTH ? '…' : '') + text.slice(Math.max(0, start - CONTEXT_LENGTH), start);
  const after = text.slice(end, end + CONTEXT_LENGTH) + (end + CONTEXT_LENGTH < text.length ? '…' : '');
  const source =
    hit.kind === 'input' ? `from ${oneLine(hit.from)}` : hit.kind === 'tool' ? oneLine(hit.tool) : hit.kind;
  const match = paint(['bold', 'yellow'], text.slice(start, end));
  return `${paint('bold', oneLine(hit.agent))}  ${paint('dim', `${moment(hit.at)}  ${source}:`)} ${before}${match}${after}`;
}
