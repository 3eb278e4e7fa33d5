import type { Harness } from '../harness.js';

export const opencode: Harness = {
  id: 'opencode',
  program: 'opencode',
  testedVersion: '1.19.5',
  markers: [],
  configVariables: [],
};
