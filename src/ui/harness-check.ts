import { quote } from 'shell-quote';
import wrapAnsi from 'wrap-ansi';
import { AGENT_MODES } from '../protocol/choices.js';
import type { Finding, HarnessCheck } from '../protocol/harness-check.js';
import type { Paint, Style } from '../text/paint.js';
import { count, printable } from '../text/strings.js';
import { table } from './table.js';

/** In the order of the report, which ends with what needs mending. */
const STYLES: Record<Finding['verdict'], Style> = {
  seen: 'green',
  claimed: 'cyan',
  lacks: 'dim',
  unknown: 'yellow',
  failed: 'red',
};
/** The columns before the text. */
const MARGIN = 26;

export function describeCheck(check: HarnessCheck, paint: Paint): string {
  const { file, tested, findings } = check;
  const origin = tested
    ? `It says that it was tested with version ${tested}.`
    : 'It is untested: it names no tested version.';
  const head = [`${file} is valid.`, ...(check.extends ? describeProfile(check) : [origin])];
  const modes = AGENT_MODES.toReversed().flatMap((mode) => {
    const sorted = Object.keys(STYLES).flatMap((verdict) => findings.filter((each) => each.verdict === verdict));
    const rows = sorted.filter((each) => each.mode === mode).flatMap((each) => rowsOf(each, paint));
    return rows.length > 0 ? `${paint('bold', mode === 'headed' ? 'Headed' : 'Headless')}\n${table(rows)}` : [];
  });
  const failed = findings.filter(({ verdict }) => verdict === 'failed').length;
  const end = failed > 0 ? [`${count(failed, 'check')} failed.`] : [];
  return [printable(head.join('\n')), ...modes, ...end].join('\n\n');
}

function describeProfile(check: HarnessCheck): string[] {
  const { program, extends: vendor, version, wrapperArgs = [], harnessArgs = [], faults } = check;
  return [
    `It runs ${vendor} ${version ?? 'of unknown version'} as: ${quote([program, ...wrapperArgs])}`,
    ...(harnessArgs.length > 0 ? [`It gives ${vendor} these arguments: ${quote(harnessArgs)}`] : []),
    ...Object.entries(faults ?? {}).flatMap(([mode, fault]) => (fault ? `It cannot run ${mode}. ${fault}` : [])),
  ];
}

function rowsOf({ topic, verdict, text }: Finding, paint: Paint): string[][] {
  const { isTTY, columns } = process.stdout;
  const lines = (isTTY ? wrapAnsi(printable(text), Math.max(columns - MARGIN, 30)) : printable(text)).split('\n');
  return lines.map((line, index) =>
    index === 0 ? ['', paint(STYLES[verdict], verdict), topic, line] : ['', '', '', line],
  );
}
