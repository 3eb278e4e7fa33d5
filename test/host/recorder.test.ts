import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Recorder } from '../../src/host/recorder.js';
import type { Row } from '../../src/protocol/row.js';
import { scratchDirectory } from '../support/scratch.js';

test('a tool that ends in the middle of a text leaves that text on record once, and whole', () => {
  const rows: Row[] = [];
  const recorder = new Recorder(join(scratchDirectory(), 'record'), (row) => rows.push(row));
  recorder.chunk('text', 'Look');
  recorder.prose('text', 'Looking.');

  recorder.chunk('text', 'Found');
  recorder.endTool({ id: 't', tool: 'shell', name: 'sh', title: 'make', input: {} }, false, '');
  recorder.prose('text', 'Found it.');

  expect(rows.filter(({ kind }) => kind !== 'delta')).toMatchObject([
    { text: 'Looking.' },
    { kind: 'tool' },
    { text: 'Found it.' },
  ]);
});
