import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { messageOf } from '../../protocol/errors.js';
import type { Answer, Asked } from '../../protocol/request.js';
import { PLAN_TITLE } from '../shared/requests.js';
import type { VendorQuestion } from './events.js';

/** The question of the `plan_exit` tool. It takes no words of the person's, as the model's own questions all do. */
const PLAN_EXIT = /^Plan at (.+) is complete\./s;
const PLAN_APPROVAL = [['Yes']];

/** `worktree` is what the path of a plan starts from. */
export function askedQuestions(questions: VendorQuestion[], worktree: string | undefined): Asked {
  const [first] = questions;
  const path = first?.custom === false ? PLAN_EXIT.exec(first.question)?.[1] : undefined;
  if (path) {
    const text = worktree === undefined ? `The plan is in ${path}.` : readPlan(resolve(worktree, path));
    return { kind: 'plan', title: PLAN_TITLE, text };
  }
  return {
    kind: 'question',
    title: first?.question ?? 'A question',
    questions: questions.map(({ question, options, multiple = false, custom = true }) => ({
      text: question,
      options,
      multiple,
      free: custom,
    })),
    takesReason: questions.length > 0 && questions.every(({ custom }) => custom !== false),
  };
}

/** Undefined rejects the request. That carries no words and ends the turn, so a reason goes in place of the answers. */
export function answersTo(asked: Asked, { allow, answers, reason }: Answer): string[][] | undefined {
  if (allow) return asked.kind === 'plan' ? PLAN_APPROVAL : answers;
  if (!reason || !asked.takesReason) return undefined;
  return asked.questions?.map(() => [`The user dismissed this question. Their reason: ${reason}`]);
}

/** OpenCode asks whether or not the model has written the file. */
function readPlan(path: string): string {
  try {
    // Reading a pipe would hang the host.
    return statSync(path).isFile() ? readFileSync(path, 'utf8') : `The plan ${path} is not a file.`;
  } catch (error) {
    return `The plan cannot be read: ${messageOf(error)}`;
  }
}
