import { claudeRig } from '../rigs/claude.js';
import { restless } from './restless.js';
import { tmuxKey } from './tui.js';

const KEY = /(?:(?:ctrl|alt|shift) ?\+ ?)+\S+|[←↓](?= (?:for|to) )|(?<=^ +)[!@/?](?= for )/gm;
const EMPTY_PROMPT = /^─{20}.*\n❯\s*(Try ".*|Press up to edit.*)?\n─{20}/m;
const DIALOG = /^▔{20}|esc to (close|cancel|go back|exit)|detailed transcript/im;

restless({
  rig: claudeRig,
  async discover(person) {
    const footer = await person.screen();
    await person.press('?');
    const help = footer + (await person.sees(/to customize/));
    await person.press('BSpace', '/');
    await person.sees(/\/add-dir/);
    const commands = await person.scroll(/^ {2}(?:[❯ ] )?(\/[\w:-]+) /gm, ['Down', 'Down']);
    // The footer invites Left wherever the agent view is on, and Down while something runs in the background.
    return [...(help.match(KEY) ?? []).map(tmuxKey), '?', 'Left', 'Down', 'Escape', 'Escape Escape', ...commands];
  },
  always: ['Left', 'C-o', '/clear', '/resume', 'Escape', '/compact'],
  avoid: {
    '/logout': 'The scripted login cannot be made again.',
    '/update': 'It would replace the pinned version.',
  },
  atPrompt: (screen) => EMPTY_PROMPT.test(screen) && !DIALOG.test(screen),
  leave: (screen, attempt) => (DIALOG.test(screen) || attempt % 2 === 1 ? ['Escape'] : ['C-e', 'C-u', 'BSpace']),
});
