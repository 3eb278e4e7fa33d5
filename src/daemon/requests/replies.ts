// From what a person typed to the labels that the harness gave.
import { checkBody } from '../../protocol/body.js';
import { NexusError } from '../../protocol/errors.js';
import type { Question, Reply } from '../../protocol/request.js';
import { isNumbered, questionLines } from '../../text/requests.js';
import { count } from '../../text/strings.js';

/** One answer for each question. Half an answer is refused. */
export function readReplies(questions: Question[], replies: Reply[]): string[][] {
  if (replies.length !== questions.length) {
    const order = questions.length > 1 ? 'Give one for each, in order.' : 'Quote a label that has spaces.';
    const counts = `It asks ${count(questions.length, 'question')}, and you gave ${count(replies.length, 'answer')}.`;
    throw refusal(`${counts} ${order}`, ...questions);
  }
  return questions.map((question, index) => readReply(question, replies[index] ?? []));
}

function readReply(question: Question, reply: Reply): string[] {
  if (typeof reply !== 'string' && 'text' in reply) {
    if (!question.free) throw refusal('This question takes only its own options.', question);
    checkBody(reply.text);
    return [reply.text];
  }
  const words = typeof reply === 'string' ? wordsOf(question, reply) : reply;
  const labels = [...new Set(words.map((word) => optionFor(question, word)))];
  if (labels.length === 1 || (labels.length > 1 && question.multiple)) return labels;
  throw refusal(`This question takes ${question.multiple ? 'at least' : 'just'} one option.`, question);
}

/** A label may hold a comma itself. */
function wordsOf(question: Question, reply: string): string[] {
  return matches(question, reply).length > 0 ? [reply] : reply.split(',').filter((word) => word.trim() !== '');
}

function optionFor(question: Question, word: string): string {
  const [label, another] = matches(question, word);
  if (label !== undefined && another === undefined) return label;
  const quoted = JSON.stringify(word.trim());
  if (label !== undefined) throw refusal(`Several options start with ${quoted}. Give more of it.`, question);
  throw refusal(`There is no option ${quoted}.${question.free ? ' For your own words, use -m.' : ''}`, question);
}

/** By the first of these that finds any: the label, its number, the label in another case, its start. */
function matches(question: Question, word: string): string[] {
  const wanted = word.trim().toLowerCase();
  const labels = question.options.map(({ label }) => label);
  const isNumber = /^\d+$/.test(wanted);
  const found = [
    labels.filter((label) => label === word),
    labels.filter((_, index) => isNumber && isNumbered(question) && index + 1 === Number(wanted)),
    labels.filter((label) => label.trim().toLowerCase() === wanted),
    labels.filter((label) => wanted !== '' && !isNumber && label.toLowerCase().startsWith(wanted)),
  ];
  return [...new Set(found.find((some) => some.length > 0))];
}

function refusal(why: string, ...questions: Question[]): NexusError {
  return new NexusError('bad_usage', [why, ...questions.flatMap((question) => questionLines(question))].join('\n'));
}
