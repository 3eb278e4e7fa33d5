import wrapAnsi from 'wrap-ansi';
import { AGENT_MODES } from '../../protocol/choices.js';
import type { Paint, Style } from '../../text/paint.js';
import { count, printable } from '../../text/strings.js';
import { table } from '../../ui/table.js';
import type { Check } from '../harness-check.js';
import { describeProfile } from '../profile-check.js';
import type { Finding, Verdict } from './finding.js';

/** In the order of the report, which ends with what needs mending. */
const STYLES: Record<Verdict, Style> = {
  seen: 'green',
  claimed: 'cyan',
  lacks: 'dim',
  unknown: 'yellow',
  failed: 'red',
};
/** The columns before the text. */
const MARGIN = 26;

export function describeCheck(check: Check, paint: Paint): string {
  const { file, program, tested, findings } = check;
  const origin = tested
    ? `It says that it was tested with version ${tested}.`
    : 'It is untested: it names no tested version.';
  const head = [`${file} is valid.`, ...('extends' in check ? describeProfile(program, check) : [origin])];
  const modes = AGENT_MODES.toReversed().flatMap((mode) => {
    const sorted = Object.keys(STYLES).flatMap((verdict) => findings.filter((each) => each.verdict === verdict));
    const rows = sorted.filter((each) => each.mode === mode).flatMap((each) => rowsOf(each, paint));
    return rows.length > 0 ? `${paint('bold', mode === 'headed' ? 'Headed' : 'Headless')}\n${table(rows)}` : [];
  });
  const failed = findings.filter(({ verdict }) => verdict === 'failed').length;
  const end = failed > 0 ? [`${count(failed, 'check')} failed.`] : [];
  return [printable(head.join('\n')), ...modes, ...end].join('\n\n');
}

function rowsOf({ topic, verdict, text }: Finding, paint: Paint): string[][] {
  const { isTTY, columns } = process.stdout;
  const lines = (isTTY ? wrapAnsi(printable(text), Math.max(columns - MARGIN, 30)) : printable(text)).split('\n');
  return lines.map((line, index) =>
    index === 0 ? ['', paint(STYLES[verdict], verdict), topic, line] : ['', '', '', line],
  );
}
