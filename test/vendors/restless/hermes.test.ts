import { hermesRig } from '../rigs/hermes.js';
import { restless } from './restless.js';
import { tmuxKey } from './tui.js';

const COMMAND = /^ │ {2}(\/[\w-]+) /gm;
const KEY = /(?:Ctrl|Alt|Shift)\+(?:Enter|\S(?:\/\S)?)|Tab|Home|End|[↑↓]/g;
const VIEW = /[╔╚]═{12}|q close|\? quick help/;
const ONLINE = 'It calls a service of its makers.';

/** `Ctrl+A/E` stands for two keys. */
function keysIn(help: string) {
  const printed = help.slice(help.indexOf('Hotkeys')).match(KEY) ?? [];
  return printed.flatMap((keys) => keys.replace(/^(\w+\+)(.)\/(.)$/, '$1$2 $1$3').split(' ')).map(tmuxKey);
}

restless({
  rig: hermesRig,
  async discover(person) {
    const quickHelp = await person.press('?');
    await person.press('BSpace');
    await person.make('/help');
    const keys = keysIn(await person.sees(/interpolate shell output/));
    const commands = await person.scroll(COMMAND, ['PPage'], 4);
    const common = [...quickHelp.matchAll(/│ (\/\w+) {2}/g)].map(([, command]) => command!);
    // The list of sessions, which Ctrl+X opens, advertises these two.
    return [...keys, '?', 'C-x C-n', 'C-x C-d', ...common, ...commands];
  },
  always: ['/new', 'C-c', 'C-x C-n'],
  avoid: {
    '/update': 'It would replace the pinned version.',
    '/debug': 'It uploads logs.',
    '/browser': 'It looks for a browser to drive.',
    '/subscription': ONLINE,
    '/topup': ONLINE,
    '/pet': ONLINE,
    '/hatch': ONLINE,
  },
  atPrompt: (screen) => hermesRig.tui.emptyPrompt!.test(screen) && !VIEW.test(screen),
  leave: (screen, attempt) => (VIEW.test(screen) && attempt % 2 === 0 ? ['Escape'] : ['C-e', 'C-u', 'BSpace']),
});
