import * as z from 'zod';
import type { JsonObject } from '../../protocol/agent.js';
import { messageIdsIn } from '../../protocol/envelope.js';
import { isDisconnect } from '../../protocol/errors.js';
import { startAcp } from '../acp/bridge.js';
import { modelIn } from '../acp/model.js';
import type { AcpProfile, AcpSession } from '../acp/profile.js';
import type { Bridge, BridgeContext, BridgeEvent, Command, TurnEnd } from '../bridge.js';
import { AcpApprovals, sessionGrant } from './acp-approvals.js';
import { acpArgs, choicesIn } from './argv.js';
import { equipment, modelChosen } from './equipment.js';
import { findInstall } from './install.js';
import { Losses } from './losses.js';
import { pastTurns } from './past.js';
import { endsInExcuse, readResult, translateTool, translateUsage, wasUnread } from './reports.js';
import { returningUnread } from './unread.js';
import { throughWrapper } from './wrapper.js';

const report = z.object({ type: z.string(), payload: z.unknown() });
const carrier = z.object({ _meta: z.object({ nexus: report }) });
const earlyLosses = z.object({ losses: z.array(z.unknown()) });
// Our reports say the same sooner, with the tool's name and arguments.
const REPORTED_UPDATES = new Set<unknown>(['tool_call', 'tool_call_update', 'plan']);
const ANSWERS = new Set<unknown>(['agent_message_chunk', 'agent_thought_chunk']);

export function startHeadless(context: BridgeContext): Promise<Bridge> {
  return startAcp(returningUnread(context), profile(context));
}

function profile(context: BridgeContext): AcpProfile {
  const emit = (events: BridgeEvent[]): void => events.forEach((event) => context.emit(event));
  const turn = new AcpTurn(emit);
  const losses = new Losses('headless');
  const approvals = new AcpApprovals();
  return {
    command: command(context),
    // For an unknown id, `session/resume` quietly starts afresh and `session/load` answers with an empty result.
    alwaysLoad: true,
    isLoaded: (reply) => 'modes' in reply,
    async configure(session) {
      approvals.session = session;
      emit((await lossesAtStart(session, context)).flatMap((loss) => losses.translate(loss)));
      if (['plain', 'reports', 'model'].some((feature) => losses.has(feature))) await setModel(session, context);
      context.emit(modelChosen(context));
    },
    past: (session, replayed) => session.request('_nexus/history', {}).then(pastTurns, replayed),
    notifications: {
      '_nexus/report': (params) => {
        const { type, payload } = report.parse(params);
        if (type === 'nexus.model') emit([{ type: 'model', name: z.string().parse(payload) }]);
        else emit(type === 'nexus.lost' ? losses.translate(payload) : translateUsage(payload));
      },
    },
    async staysAwakeFor(session) {
      const hasJobs = !losses.has('plain') && (await session.request('_nexus/has_jobs', {}));
      return hasJobs ? 'a background job' : undefined;
    },
    grant: sessionGrant,
    review: (plain, { call }) => approvals.review(plain, call),
    translate: (update) => (approvals.isReceipt(update) ? [] : turn.translate(update)),
    judge: (end) => turn.judge(end),
  };
}

function command(context: BridgeContext): Command {
  const { wrapped, argv, env, primer } = context;
  const program = wrapped ?? context.program;
  const install = findInstall(program, env);
  const hint = [env.HERMES_ENVIRONMENT_HINT, primer].filter(Boolean).join('\n\n');
  const plain = { program: context.program, args: acpArgs(argv), env: { HERMES_ENVIRONMENT_HINT: hint } };
  if (!install) return plain;
  const launch = { ...equipment(context), ...choicesIn(argv), program, root: install.root };
  const python = [install.python, context.asset('hermes/nexus_acp.py')];
  const ours = {
    program: '/bin/sh',
    args: ['-c', [...install.unset.map((name) => `unset ${name}`), 'exec "$@"'].join('; '), 'sh', ...python],
    env: { ...install.exported, NEXUS_HERMES_LAUNCH: JSON.stringify(launch) },
  };
  return wrapped ? throughWrapper(context, plain, ours) : { ...ours, args: [...ours.args, ...plain.args] };
}

/** runtime/nexus_acp.py answers this, if it runs at all. */
async function lossesAtStart(session: AcpSession, { wrapped }: BridgeContext): Promise<unknown[]> {
  const reply = await session.request('_nexus/losses', {}).catch((error: unknown) => {
    if (isDisconnect(error)) throw error;
  });
  const why = wrapped
    ? 'its wrapper has to run "hermes" by that name, from the PATH that it is given'
    : 'it found no Python that imports Hermes; --env HERMES_PYTHON=<path> names one';
  return earlyLosses.safeParse(reply).data?.losses ?? [{ feature: 'plain', why }];
}

/** `hermes acp` ignores --model and --provider. A switch builds a new agent, which has to be given our server again. */
async function setModel(session: AcpSession, context: BridgeContext): Promise<void> {
  const { argv, cwd, mcp } = context;
  const { model, provider } = choicesIn(argv);
  const [current, ...rest] = modelIn(session.opened)?.split(':') ?? [];
  const name = model ?? rest.join(':');
  if (name) context.emit({ type: 'model', name });
  if (!model && !provider) return;
  const modelId = [provider ?? current, name].filter(Boolean).join(':');
  await session.request('session/set_model', { modelId });
  const env = Object.entries(mcp.env).map(([name, value]) => ({ name, value }));
  await session.request('session/load', {
    cwd,
    mcpServers: [{ name: 'nexus', command: mcp.program, args: mcp.args, env }],
  });
}

/** Over ACP a failed turn looks like a good one, with the error as its answer. Our reports tell them apart. */
export class AcpTurn {
  /** The mail of a turn that is being reported. */
  #mail?: string[];
  #answered = false;
  #result?: { end: TurnEnd; unread: boolean; excused: boolean };

  constructor(private readonly emit: (events: BridgeEvent[]) => void) {}

  translate(update: JsonObject): BridgeEvent[] | undefined {
    const { type, payload } = carrier.safeParse(update).data?._meta.nexus ?? {};
    if (type === 'nexus.prompt')
      this.#mail = messageIdsIn(z.object({ text: z.string() }).safeParse(payload).data?.text ?? '');
    if (ANSWERS.has(update.sessionUpdate) && !this.#result) this.#answered = true;
    if (type === 'nexus.asked') return [{ type: 'turn_start' }];
    if (type === 'nexus.tool') return translateTool(payload);
    if (type === 'nexus.result')
      this.#result = { end: readResult(payload), unread: wasUnread(payload), excused: endsInExcuse(payload) };
    return this.#result?.excused || (this.#mail && REPORTED_UPDATES.has(update.sessionUpdate)) ? [] : undefined;
  }

  judge(end: TurnEnd): TurnEnd {
    const result = this.#result;
    if (result?.unread && !this.#answered) this.emit([{ type: 'returned', ids: this.#mail ?? [] }]);
    this.#result = this.#mail = undefined;
    this.#answered = false;
    return result?.end ?? end;
  }
}
