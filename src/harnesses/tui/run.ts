// The processes of a manifest's TUI.
import type { ManifestTui } from '../../protocol/manifest.js';
import { within } from '../../system/deferred.js';
import { findProgram } from '../../system/programs.js';
import { printable } from '../../text/strings.js';
import type { BridgeContext, Child, Exit } from '../bridge.js';
import { fillAll, fillVariables, type Values } from '../manifests/template.js';

const CALL_MS = 30_000;
const OUTPUT_LENGTH = 1000;

export interface Run {
  context: BridgeContext;
  tui: ManifestTui;
  values: Values & { socket: string };
}

/**
 * It starts first, and has called before the TUI does, so that it can prepare files for that.
 * It does not get `headed.env`, and so sees the user's own value of a variable that is replaced there.
 */
export async function startSide({ context, tui, values }: Run, called: Promise<void>): Promise<void> {
  const [program, ...args] = fillAll(tui.side, values);
  if (program === undefined) return;
  if (!findProgram(program, context.env, context.cwd))
    throw new Error(
      `its side program ${JSON.stringify(program)} was not found, or cannot be run. Install it, or fix headed.side in its manifest`,
    );
  const side = await context.runPiped({ program, args, env: { NEXUS_BRIDGE: values.socket } });
  side.stdout.resume();
  const ended = side.exited.then(({ output }) => {
    const said = printable(output).trim().slice(-OUTPUT_LENGTH);
    context.emit({ type: 'broken', reason: `Its side program ended${said ? `, and said "${said}".` : '.'}` });
  });
  const hasCalled = await within(CALL_MS, Promise.race([called.then(() => true), ended]));
  if (!hasCalled) throw new Error('its side program did not connect to $NEXUS_BRIDGE');
}

/** Runs the TUI until it exits. If that is because its conversation is gone, it runs once more without. */
export async function startTerminal(run: Run, isUp: () => boolean): Promise<void> {
  const { context, tui, values } = run;
  const start = (opening: string[]): Promise<Child> =>
    context.runInTerminal({
      program: context.program,
      args: [...fillAll(tui.args, values), ...opening, ...context.argv],
      env: { ...fillVariables(tui.env, values, context.env), NEXUS_BRIDGE: values.socket },
    });
  const opening = openingArgs(run);
  const first = await start(opening);
  const follow = async (): Promise<void> => {
    let exit = await first.exited;
    if (opening.length > 0 && !isUp() && isGone(run, exit)) {
      context.emit({ type: 'resume_failed' });
      exit = await (await start([])).exited;
    }
    context.emit({ type: 'exited', exit });
  };
  follow().catch((error: Error) => context.emit({ type: 'broken', reason: error.message }));
}

/** At a launch, the argv itself names the conversation. */
function openingArgs({ context, tui, values }: Run): string[] {
  const { forkOf, resumeId, revival } = context;
  if (forkOf && !tui.fork) throw new Error('its manifest has no headed.fork');
  if (forkOf && tui.fork) return fillAll(tui.fork, { ...values, id: forkOf });
  if (!revival || !resumeId) return [];
  if (!tui.resume) context.emit({ type: 'resume_failed' });
  return fillAll(tui.resume ?? [], { ...values, id: resumeId });
}

/** Any other failure may pass, and must not cost the conversation. */
function isGone({ context, tui }: Run, { output }: Exit): boolean {
  if (context.forkOf) return false;
  return !context.hadTurn || (tui.gone !== undefined && new RegExp(tui.gone, 'm').test(printable(output)));
}
