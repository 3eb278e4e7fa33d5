import { BaseSequencer, type TestSpecification } from 'vitest/node';

const LONGEST = [
  /hermes-headed|vendors\/(night|claude-subagents)/,
  /(hermes|opencode)-head/,
  /restless|conformance\/.*-head|hermes(-moved|-by-hand)?\.test/,
  /surface|overload|chaos|completion|identity|property|killed|tasks-apart/,
];

/** Vitest starts the largest files first. These are small and slow, and would leave a core idle at the end. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => [...LONGEST, /./].findIndex((name) => name.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}
