import type { AgentMode } from '../../protocol/agent.js';
import type { Finding } from '../../protocol/harness-check.js';

/** A finding, before it has its mode. */
export type Found = [topic: string, verdict: Finding['verdict'], text: string];

export function inMode(mode: AgentMode, found: (Found | false | undefined)[]): Finding[] {
  return found.flatMap((each) => (each ? { mode, topic: each[0], verdict: each[1], text: each[2] } : []));
}

/** Later findings know better, and take the place of earlier ones on their topic. */
export function revised(earlier: Finding[], later: Finding[]): Finding[] {
  const isSame = (a: Finding, b: Finding): boolean => a.mode === b.mode && a.topic === b.topic;
  return [
    ...earlier.map((old) => later.find((each) => isSame(each, old)) ?? old),
    ...later.filter((each) => !earlier.some((old) => isSame(each, old))),
  ];
}

/** What a mode lacks, by its manifest or by its kind. */
export function foundLacking(lacks: Record<string, string> = {}): Found[] {
  return Object.entries(lacks).map(([feature, why]) => [feature, 'lacks', why]);
}
