// A request as a person reads it.
import type { AgentRequest, Question } from '../protocol/request.js';
import { plain, type Paint, type Style } from './paint.js';
import { visible } from './strings.js';

const DIFF_STYLES: [string, Style][] = [
  ['--- ', 'bold'],
  ['@@', 'cyan'],
  ['+', 'green'],
  ['-', 'red'],
];

/** All that is asked, with nothing left out or hidden. */
export function requestLines(request: AgentRequest, paint: Paint): string[] {
  const { kind, title, command, diff, text, questions = [] } = request;
  const linesOf = (whole = ''): string[] => (whole ? visible(whole.trimEnd()).split('\n') : []);
  const painted = (line: string): string => {
    const [, style] = DIFF_STYLES.find(([start]) => line.startsWith(start)) ?? [];
    return style ? paint(style, line) : line;
  };
  return [
    ...(kind === 'question' || command ? [] : linesOf(title).map((line) => paint('bold', line))),
    ...linesOf(command).map((line, index) => paint('bold', `${index === 0 ? '$' : ' '} ${line}`)),
    ...linesOf(diff).map(painted),
    ...linesOf(text),
    ...questions.flatMap((question) => questionLines(question, paint)),
  ];
}

export function questionLines(question: Question, paint: Paint = plain): string[] {
  const { text, options, multiple } = question;
  const heading = `${visible(text)}${multiple ? ' (one or more)' : ''}`.split('\n').map((line) => paint('bold', line));
  const flat = (words: string): string => visible(words).replace(/\s+/g, ' ');
  const choices = options.map(({ label, description }, index) => {
    const mark = isNumbered(question) ? `${index + 1}.` : '-';
    return `  ${mark} ${flat(label)}${description ? paint('dim', `  ${flat(description)}`) : ''}`;
  });
  return [...heading, ...choices];
}

/** Among the labels 2, 4 and 8, a "2" must not mean the second. */
export function isNumbered({ options }: Question): boolean {
  return !options.some(({ label }) => /^\s*\d+\s*$/.test(label));
}

/** The commands that settle a request. `agent` may have the request's id after it. */
export function howToAnswer(agent: string, { kind, questions = [], always }: AgentRequest): string {
  if (kind !== 'question') {
    const grant = always ? ` With --always it also allows ${visible(always)}.` : '';
    return `Answer with "nexus approve ${agent}" or "nexus deny ${agent} -m WHY".${grant}`;
  }
  const words = questions.map(({ options }) => (options.length > 0 ? 'CHOICE' : '-m TEXT')).join(' ');
  const own = questions.some(({ free, options }) => free && options.length > 0) ? ', or with -m TEXT' : '';
  return `Answer with "nexus answer ${agent} ${words}"${own}.`;
}
