import type { Paint } from '../text/paint.js';
import { printable } from '../text/strings.js';
import { indent } from '../text/words.js';
import { factTable } from './table.js';

export interface InitChoices {
  harness: string | null;
  /** In a table that `init` has written, it is commented out. */
  reviewer: string | null;
  check: string | null;
  setup: string | null;
}

/** What `nexus init` did, and what the file now says. */
export interface Initialised extends InitChoices {
  file: string;
  outcome: 'created' | 'appended' | 'unchanged';
  /** What is left for the user to do. */
  notes: string[];
}

export function initReport({ file, outcome, notes, ...chosen }: Initialised, paint: Paint): string {
  const headline = {
    created: `Wrote ${file}.`,
    appended: `Added [work] to ${file}.`,
    unchanged: `${file} already has a [work] table, so it is left as it is. Edit it to change how tasks run.`,
  }[outcome];
  const { harness, check, setup, reviewer } = chosen;
  const facts = {
    Harness: harness ?? (outcome === 'unchanged' ? 'none' : 'none is installed'),
    Check: check ?? (outcome === 'unchanged' ? 'none' : 'none was found'),
    Setup: setup,
    Reviewer: reviewer && (outcome === 'unchanged' ? reviewer : `${reviewer}, once you uncomment it`),
  };
  return [
    `${printable(headline)}\n${indent(factTable(facts, paint))}`,
    ...notes.map((note) => paint('yellow', printable(note))),
    'Next: nexus task add "What is to be done"',
  ].join('\n');
}
