import type { Row } from '../protocol/row.js';
import { oneLine, printable } from '../text/strings.js';
import { turnSummary } from '../text/transcript.js';
import { indent } from '../text/words.js';

/** An agent's record as a Markdown document, row by row. */
export class MarkdownTranscript {
  #agentSpeaks = false;

  constructor(private readonly agent: string) {}

  add(row: Row): string {
    const block = blockOf(row);
    if (!block) return '';
    if (row.kind === 'notice' || row.kind === 'turn_end') return `${block}\n\n`;
    const speaker = row.kind === 'input' ? row.from : row.kind === 'command' ? 'human' : undefined;
    const heading =
      speaker !== undefined || !this.#agentSpeaks ? `## ${oneLine(speaker ?? this.agent)} (${row.at})\n\n` : '';
    this.#agentSpeaks = speaker === undefined;
    return `${heading}${block}\n\n`;
  }
}

function blockOf(row: Row): string {
  switch (row.kind) {
    case 'input':
    case 'text':
      return printable(row.text).trim();
    case 'thinking':
      return indent(printable(row.text).trim(), '> ');
    case 'notice':
      return `_${oneLine(row.text)}_`;
    case 'command':
      return fenced(row.name);
    case 'plan':
      return row.entries
        .map(({ status, text }) => `- [${status === 'completed' ? 'x' : ' '}] ${oneLine(text)}`)
        .join('\n');
    case 'tool': {
      if (row.status === 'running') return '';
      const shown = row.diff ? fenced(`${row.title}\n${row.diff}`, 'diff') : fenced(`${row.title}\n${row.output}`);
      return `**${row.tool}**${row.status === 'failed' ? ' (failed)' : ''}\n\n${shown}`;
    }
    case 'turn_end':
      return `_${turnSummary(row)}_`;
    case 'delta':
      return '';
  }
}

/** The fence is longer than any run of backticks inside it. */
function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${printable(text).trimEnd()}\n${fence}`;
}
