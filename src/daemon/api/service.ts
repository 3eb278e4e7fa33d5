// The daemon itself.
import { once } from 'node:events';
import { currentBuild, distPath } from '../../install/build.js';
import type { Request } from '../../protocol/daemon-api.js';
import { linesForward } from '../../store/lines.js';
import { explainSilence } from '../agents/follow-host.js';
import { identify } from '../callers/identify.js';
import { readSigns } from '../callers/signs.js';
import type { Handlers } from './call.js';

export const serviceHandlers: Handlers<'hello' | 'ping' | 'hostUp' | 'shutdown' | 'faults' | 'harnesses'> = {
  async hello(request, { daemon, connection }) {
    const { env, build } = request;
    const agents = daemon.roster.descriptors();
    connection.signs = readSigns(daemon.home, agents, request);
    connection.env = env ?? {};
    const you = identify(connection.signs, agents).kind;
    if (env && you === 'person') {
      daemon.starter.humanEnv = env;
      daemon.alerts.noticeViewer(env);
    }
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

  faults(_, { daemon: { faults, roster } }) {
    const silent = roster.all().filter(({ link }) => link.line?.silent);
    return [
      ...faults.latest,
      ...silent.map((member) => ({ at: new Date().toISOString(), text: explainSilence(member) })),
    ];
  },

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

/** A caller's build takes over if this one's files have been replaced, or if it is the later of two installs. */
function supersedes({ id, at, path }: NonNullable<Request<'hello'>['build']>): boolean {
  if (id === currentBuild().id) return false;
  // The caller may itself be a process from before the upgrade, so the files decide.
  const [stamp] = linesForward(distPath('daemon.cjs'));
  const replaced = !stamp?.text.includes(currentBuild().id);
  return replaced || (path !== distPath() && at > currentBuild().at);
}
