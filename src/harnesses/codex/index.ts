import type { Harness } from '../harness.js';

export const codex: Harness = {
  id: 'codex',
  program: 'codex',
  testedVersion: '0.177.3',
  markers: [],
  configVariables: [],
};
