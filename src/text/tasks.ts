import type { Task } from '../protocol/task.js';

/** What an author or a reviewer is told once it has had its say. */
export function afterReport({ id, state, commit, verdict }: Task): string {
  if (state === 'stuck') return `${id} is stuck, and your user has been told. End your turn.`;
  if (state === 'answered') return `${id} is answered. End your turn.`;
  if (verdict) return `${id} is ${state}, and has its verdict. End your turn.`;
  return `${id} is submitted as ${commit?.slice(0, 7)}. End your turn, and change no more files. If it does not land, you get mail.`;
}

/** `said` is git's refusal to find the top of a checkout, in the C locale. */
export function whyNoCheckout(cwd: string, said: string): string {
  return said.includes('not a git repository (or any')
    ? `${cwd} is not in a git repository. Change to one, or make one with "git init" and a first commit.`
    : `git cannot work in ${cwd}: ${said}`;
}
