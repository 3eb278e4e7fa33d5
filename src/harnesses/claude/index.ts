import { LIMITS } from '../../protocol/limits.js';
import type { Harness } from '../harness.js';
import { readHeadedArgv } from './argv.js';
import { readHeadlessArgv } from './headless/argv.js';

export const claude: Harness = {
  id: 'claude',
  registryIds: ['claude-acp', 'claude-code-acp'],
  program: 'claude',
  choiceFlags: [['--model'], ['--permission-mode'], ['--effort'], ['--agent'], ['--settings']],
  oldestVersion: '2.1.260',
  testedVersion: '2.1.358',
  markers: [
    'CLAUDECODE',
    'CLAUDE_PID',
    'CLAUDE_PROJECT_DIR',
    'CLAUDE_PLUGIN_ROOT',
    'CLAUDE_ENV_FILE',
    'CLAUDE_CODE_ENTRYPOINT',
    'CLAUDE_CODE_SESSION_ID',
    'CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS',
    'CLAUDE_CODE_CHILD_*',
    'CLAUDE_CODE_MESSAGING_*',
    'NEXUS_CLAUDE_*',
  ],
  configVariables: ['CLAUDE_CONFIG_DIR'],
  headed: {
    busy: { interrupt: 'preempt', steer: true },
    lacks: { cost: 'The TUI reports tokens only.' },
    // The inbox drops a longer line without a word. This leaves room for the line's other fields.
    largestPrompt: 2 ** 20 - 200,
    measure: (prompt) => JSON.stringify(prompt).length,
    startupMs: 10_000,
    readArgv: readHeadedArgv,
    resumeArgv: (id) => ['--resume', id],
    start: async (context) => (await import('./headed/bridge.js')).startHeaded(context),
    sight: async (suspect) => (await import('./headed/sight.js')).sight(suspect),
  },
  headless: {
    busy: { interrupt: 'cancel', steer: false },
    lacks: {
      reason: 'The adapter denies in fixed words, so the reason follows as a message.',
      always: 'Only for reading and editing files. For a command, the adapter may write a settings file.',
    },
    adapter: { package: '@agentclientprotocol/claude-agent-acp', version: '0.101.0', program: 'claude-agent-acp' },
    largestPrompt: LIMITS.batchBytes,
    startupMs: 90_000,
    readArgv: readHeadlessArgv,
    start: async (context) => (await import('./headless/bridge.js')).startHeadless(context),
  },
};
