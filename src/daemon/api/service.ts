// The daemon itself.
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { currentBuild, distPath } from '../../install/build.js';
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { NEXUS } from '../../protocol/names.js';
import { linesForward } from '../../store/lines.js';
import { sharedServers } from '../../system/shared-servers.js';
import { count } from '../../text/strings.js';
import { explainSilence } from '../agents/follow-host.js';
import { troublesOf } from '../agents/troubles.js';
import { identify, kindOf } from '../callers/identify.js';
import { readSigns } from '../callers/signs.js';
import { taskTroubles } from '../tasks/troubles.js';
import { unattendedTroubles } from '../unattended/troubles.js';
import { shellOf, type Handlers } from './call.js';

type Method =
  | 'hello'
  | 'ping'
  | 'hostUp'
  | 'shutdown'
  | 'serviceChanged'
  | 'restore'
  | 'faults'
  | 'troubles'
  | 'testAlert'
  | 'harnesses';

export const serviceHandlers: Handlers<Method> = {
  async hello(request, { daemon, connection }) {
    const { env, cwd, inode, build } = request;
    daemon.checkHome();
    if (!daemon.leaving && inode !== undefined && inode !== statSync(daemon.home).ino) {
      throw new NexusError(
        'daemon_unreachable',
        `This home is a copy of ${daemon.home} that shares its files by hard links. Make a real copy, as with "cp -a".`,
      );
    }
    const agents = daemon.roster.descriptors();
    connection.signs = readSigns(daemon.home, agents, request, sharedServers(daemon.settings.current.shared_servers));
    connection.env = env ?? {};
    connection.cwd = cwd;
    const you = kindOf(identify(connection.signs, agents));
    if (env && you === 'person') daemon.alerts.noticeViewer(env);
    if (env && you === 'person' && !connection.signs.unattended) daemon.dialler.noticePerson(env);
    daemon.settings.reload();
    if (build && supersedes(build)) daemon.shutDown(`build ${build.id} takes over`);
    if (!daemon.leaving) await daemon.adopted;
    const { leaving, settings } = daemon;
    return { pid: process.pid, version: currentBuild().version, leaving, warning: settings.error, you };
  },

  ping: () => null,

  hostUp: (request, { daemon }) => daemon.starter.callIn(request),

  shutdown(_, { daemon, by }) {
    daemon.shutDown(by.kind === 'unknown' ? 'asked to' : `asked to by ${by.label}`);
    return null;
  },

  serviceChanged(_, { daemon }) {
    daemon.guard.noticeService();
    return null;
  },

  restore({ dryRun }, call) {
    const {
      daemon: { restorer },
      by,
      emit,
    } = call;
    if (dryRun) return restorer.plan();
    return restorer.run({ by, shell: shellOf(call), onProgress: (notice) => emit({ notice }) });
  },

  faults(_, { daemon: { faults, roster } }) {
    const silent = roster.all().filter(({ link }) => link.line?.silent);
    return [
      ...faults.latest,
      ...silent.map((member) => ({ at: new Date().toISOString(), text: explainSilence(member) })),
    ];
  },

  async troubles(_, { daemon, connection: { env } }) {
    const found = await Promise.all(daemon.roster.descriptors().map((data) => troublesOf(daemon, data, env)));
    const blocked = daemon.roster.all().filter(({ state, link }) => state === 'waiting' && link.status?.blockedBy);
    const left = daemon.worktrees.holdings.all().filter(({ agent }) => !agent).length;
    const why = `Removed agents have left ${count(left, 'worktree')}.`;
    const { commandFailure } = daemon.alerts;
    const mend = 'Fix alerts.command in config.toml, and try it with "nexus alerts test".';
    return [
      ...found.flat(),
      ...taskTroubles(daemon),
      ...daemon.roster.all().flatMap((member) => unattendedTroubles(daemon, member)),
      ...daemon.restorer.troubles(),
      ...(commandFailure
        ? [{ agent: '', about: 'alerts', why: `The alert command failed. ${commandFailure}`, cure: mend }]
        : []),
      ...blocked.map((member) => ({
        agent: member.label,
        why: `${member.label} can take no mail.`,
        cure: daemon.views.agent(member).detail ?? '',
      })),
      ...(left > 0
        ? [{ agent: '', about: 'worktrees', why, cure: 'See "nexus worktrees", and "nexus worktrees prune".' }]
        : []),
    ];
  },

  testAlert: (_, { daemon }) =>
    daemon.alerts.fire({ kind: 'done', agent: NEXUS, text: 'This is a test of your Nexus alerts.' }),

  async harnesses({ follow }, { daemon: { catalog, events }, connection: { env, signal }, emit }) {
    const list = (): void => emit(catalog.list(env));
    catalog.reload();
    list();
    if (!follow) return null;
    events.follow('harnesses', signal, list);
    await once(signal, 'abort');
    return null;
  },
};

/** A caller's build takes over if this one's files or Node have gone or been replaced, or if it is the later install. */
function supersedes({ id, at, path }: NonNullable<Request<'hello'>['build']>): boolean {
  if (!existsSync(process.execPath) || !existsSync(distPath())) return existsSync(path);
  if (id === currentBuild().id) return false;
  // The caller may itself be a process from before the upgrade, so the files decide.
  const [stamp] = linesForward(distPath('daemon.cjs'));
  const replaced = !stamp?.text.includes(currentBuild().id);
  return replaced || (path !== distPath() && at > currentBuild().at);
}
