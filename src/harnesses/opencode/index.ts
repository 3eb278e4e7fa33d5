import type { Harness } from '../harness.js';
import { opencode1 } from './generation.js';

export const opencode: Harness = {
  id: 'opencode',
  program: 'opencode',
  markers: ['OPENCODE', 'OPENCODE_PID', 'OPENCODE_CLIENT'],
  configVariables: [
    'OPENCODE_CONFIG',
    'OPENCODE_CONFIG_DIR',
    'OPENCODE_TUI_CONFIG',
    'OPENCODE_DB',
    'XDG_CONFIG_HOME',
    'XDG_DATA_HOME',
    'XDG_STATE_HOME',
  ],
  ...opencode1,
};
