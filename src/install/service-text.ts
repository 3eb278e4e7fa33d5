// The daemon's service only starts it, as any command does. So it cannot lose a race to one, nor fight an upgrade. What
// replaces a daemon that has died, whoever started it, is its guard. The page has none, so the manager holds its process.
import { stampOf, type ServiceChoices, type ServiceFile } from './service.js';

export interface ServiceSpec extends ServiceFile, ServiceChoices {
  env: Record<string, string>;
}

/** What the two services differ in. */
interface Job {
  start: string[];
  /** Lines of a unit's [Unit] and [Service] sections. */
  unit: string[];
  service: string[];
  /** launchd's least time between two starts. */
  throttleSeconds: number;
}

/** A home that has been moved or deleted is not made anew. */
const IF_AT_HOME = 'test -d "$NEXUS_HOME" || exit 0';

export function serviceText(spec: ServiceSpec): string {
  // An agent that does not come back is no failure of the daemon's, so it must not have the service tried again.
  const andRestore = spec.restore ? ' && { run restore || true; }' : '';
  return textOf(spec, {
    start: command(spec, `${IF_AT_HOME}; run daemon start${andRestore}`),
    unit: ['Description=Nexus daemon', 'StartLimitIntervalSec=300', 'StartLimitBurst=5'],
    service: [`ExecStop=${unitLine(command(spec, 'run daemon stop'))}`, 'RemainAfterExit=yes', 'RestartSec=10'],
    throttleSeconds: 30,
  });
}

export function webServiceText(spec: ServiceSpec, daemon: ServiceFile): string {
  return textOf(spec, {
    // The manager signals only the process that it started, so the server takes the shell's place.
    start: [...command(spec, `${IF_AT_HOME}; run web --no-pair --service "$3"`, 'exec '), spec.file],
    // It stops first, or an open page would start the daemon again. It never gives up, as a port may come free.
    unit: ['Description=Nexus web page', `After=${daemon.name}`, 'StartLimitIntervalSec=0'],
    // The end by SIGTERM is no failure when systemd sent that, and a death like any other when it did not.
    service: ['SuccessExitStatus=143', 'RestartForceExitStatus=143', 'RestartSec=10'],
    throttleSeconds: 10,
  });
}

function textOf(spec: ServiceSpec, job: Job): string {
  return spec.manager === 'systemd' ? unit(spec, job) : plist(spec, job);
}

/** An upgrade may move Node or Nexus, and then the PATH has to find it. */
function command({ node, nexus }: ServiceSpec, script: string, exec = ''): string[] {
  const run = `run() { if test -e "$node" && test -e "$bin"; then ${exec}"$node" "$bin" "$@"; else ${exec}nexus "$@"; fi; }`;
  return ['/bin/sh', '-c', `node=$1 bin=$2; ${run}; ${script}`, 'nexus', node, nexus];
}

function unitWord(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
}

function unitLine(words: string[]): string {
  return words.map((each) => unitWord(each.replace(/\$/g, '$$$$'))).join(' ');
}

function unit(spec: ServiceSpec, job: Job): string {
  return `# ${stampOf(spec)}
[Unit]
${job.unit.join('\n')}

[Service]
${Object.entries(spec.env)
  .map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}`)
  .join('\n')}
ExecStart=${unitLine(job.start)}
${job.service.join('\n')}
Restart=on-failure
# A daemon that starts here is in this unit too, with its agents and tmux servers, and they outlive it.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

function plist(spec: ServiceSpec, job: Job): string {
  const string = (text: string): string =>
    `<string>${text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</string>`;
  const nested = (lines: string[]): string => lines.map((line) => `    ${line}`).join('\n');
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- ${stampOf(spec)} -->
<plist version="1.0">
<dict>
  <key>Label</key>${string(spec.name)}
  <key>ProgramArguments</key>
  <array>
${nested(job.start.map(string))}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${nested(Object.entries(spec.env).map(([name, value]) => `<key>${name}</key>${string(value)}`))}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>${job.throttleSeconds}</integer>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`;
}
