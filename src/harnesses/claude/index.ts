import type { Harness } from '../harness.js';

export const claude: Harness = {
  id: 'claude',
  program: 'claude',
  testedVersion: '2.1.358',
  markers: [],
  configVariables: [],
};
