// From what a person typed to the labels that the harness gave.
import { checkBody } from '../protocol/body.js';
import { messageOf, NexusError } from '../protocol/errors.js';
import type { Question, Reply } from '../protocol/request.js';
import { isNumbered, questionLines } from './requests.js';
import { count } from './strings.js';
import { firstLine } from './words.js';

/** One answer for each question. Half an answer is refused. */
export function readReplies(questions: Question[], replies: Reply[]): string[][] {
  if (replies.length !== questions.length) {
    const order = questions.length > 1 ? 'Give one for each, in order.' : 'Quote a label that has spaces.';
    const counts = `It asks ${count(questions.length, 'question')}, and you gave ${count(replies.length, 'answer')}.`;
    throw refusal(`${counts} ${order}`, ...questions);
  }
  return questions.map((question, index) => readReply(question, replies[index] ?? []));
}

/** For a prompt that takes both: numbers and whole labels are a choice, and all else is the person's own words. */
export function replyFromLine(question: Question, line: string): { reply: Reply } | { refusal: string } {
  const { options, free } = question;
  const typed = line.trim();
  const isLabel = (word: string): boolean => options.some(({ label }) => label.toLowerCase() === word.toLowerCase());
  // A slip such as 7 for 1 must not go out as words.
  const isNumber = (word: string): boolean => options.length > 0 && isNumbered(question) && /^\d\d?$/.test(word);
  const words = isLabel(typed) ? [typed] : typed.split(/^[\d, ]+$/.test(typed) ? /[, ]+/ : / *, */).filter(Boolean);
  const isChoice = words.length > 0 && words.every((word) => isLabel(word) || isNumber(word));
  const reply = free && !isChoice ? { text: typed } : words;
  try {
    readReply(question, reply);
    return { reply };
  } catch (error) {
    return { refusal: firstLine(messageOf(error)) };
  }
}

function readReply(question: Question, reply: Reply): string[] {
  if (typeof reply !== 'string' && 'text' in reply) {
    if (!question.free) throw refusal('This question takes only its own options.', question);
    checkBody(reply.text);
    return [reply.text];
  }
  const words = typeof reply === 'string' ? wordsOf(question, reply) : reply;
  const hint = question.free && typeof reply === 'string' ? ' For your own words, use -m.' : '';
  const labels = [...new Set(words.map((word) => optionFor(question, word, hint)))];
  if (labels.length === 1 || (labels.length > 1 && question.multiple)) return labels;
  throw refusal(`This question takes ${question.multiple ? 'at least' : 'just'} one option.`, question);
}

/** A label may hold a comma itself. */
function wordsOf(question: Question, reply: string): string[] {
  return matches(question, reply).length > 0 ? [reply] : reply.split(',').filter((word) => word.trim() !== '');
}

function optionFor(question: Question, word: string, hint: string): string {
  const [label, another] = matches(question, word);
  if (label !== undefined && another === undefined) return label;
  const quoted = JSON.stringify(word.trim());
  if (label !== undefined) throw refusal(`Several options start with ${quoted}. Give more of it.`, question);
  throw refusal(`There is no option ${quoted}.${hint}`, question);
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
