import { resolve } from 'node:path';
import type { JsonObject } from '../../protocol/agent.js';
import type { BridgeContext } from '../bridge.js';
import { splitArgv, wordsOf, type Argument } from '../shared/argv.js';
import { readInvocation } from './argv.js';
import { configFlags, isPermission, overridesOf, ownOverrides, serverFlags } from './overrides.js';

/** The prompt comes before the TUI makes its thread, and would hold a launch that nobody watches. */
const NO_UPDATE_PROMPT = configFlags([['check_for_update_on_startup', false]]);

/** The user's argv, shared out between the server, the TUI and the bridge. */
export interface HeadedLaunch {
  serverArgs: string[];
  /** For a TUI that makes or picks its own thread. */
  freshArgs: string[];
  /** For a TUI that resumes, which refuses permission flags. The bridge sends `resumeSettings` in their place. */
  resumeArgs: string[];
  resumeSettings: JsonObject;
  /** The user's first turn. The bridge starts it, as the TUI would do so before the bridge has subscribed. */
  firstInput: object[];
}

export function planLaunch(context: Pick<BridgeContext, 'argv' | 'cwd' | 'mcp' | 'initialPrompt'>): HeadedLaunch {
  const { pick, resumeId, prompt, images, flags: given } = readInvocation(context.argv);
  const flags = withWritableRoots(given, context.cwd);
  const chosen = Object.fromEntries(flags.flatMap(overridesOf));
  const texts = [...(prompt?.values ?? []), context.initialPrompt ?? ''].filter(Boolean);
  const paths = images.flatMap(({ values }) => values).flatMap((list) => list.split(','));
  return {
    serverArgs: [...serverFlags(flags), ...configFlags(ownOverrides(context.mcp))],
    freshArgs: [...wordsOf(resumeId ? [] : pick), ...NO_UPDATE_PROMPT, ...wordsOf(flags)],
    resumeArgs: [...NO_UPDATE_PROMPT, ...wordsOf(flags.filter((flag) => !isPermission(flag)))],
    resumeSettings: {
      model: chosen.model,
      sandbox: chosen.sandbox_mode,
      approvalPolicy: chosen.approval_policy,
      approvalsReviewer: chosen.approvals_reviewer,
    },
    firstInput: [
      ...paths.map((path) => ({ type: 'localImage', path: resolve(context.cwd, path) })),
      ...(texts.length > 0 ? [{ type: 'text', text: texts.join('\n\n') }] : []),
    ],
  };
}

/** A TUI that attaches to a server refuses `--add-dir`, but takes the setting behind it. */
function withWritableRoots(flags: Argument[], cwd: string): Argument[] {
  const roots = flags.flatMap(({ flag, values }) => (flag === '--add-dir' ? resolve(cwd, ...values) : []));
  if (roots.length === 0) return flags;
  const setting = splitArgv(configFlags([['sandbox_workspace_write.writable_roots', roots]]), { one: ['-c'] });
  return [...flags.filter(({ flag }) => flag !== '--add-dir'), ...setting];
}
