import type { Harness } from '../harness.js';

export const hermes: Harness = {
  id: 'hermes',
  program: 'hermes',
  testedVersion: '0.19.0',
  markers: [],
  configVariables: [],
};
