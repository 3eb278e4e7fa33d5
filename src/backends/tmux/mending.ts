// Shell commands that put a terminal right after a TUI which has not.

/** Undoes raw mode, and leaves the user's own keys and flow control alone. */
export const COOK = 'stty isig icanon iexten echo icrnl -inlcr opost onlcr';

/** Only if that screen is on, or the cursor would jump. */
export const LEAVE_ALTERNATE_SCREEN = String.raw`printf '\033[?1049l'`;

/** Colours, the cursor, the scroll region, and reports of keys, the mouse, focus and pastes. It erases what is below. */
export const RESET_MODES = String.raw`printf '\033[0m\033[?25h\033[0 q\0337\033[r\0338\033[?7h\033[?1l\033>\033[>4m\033[?1000;1002;1003;1004;1006;2004;2026;2031l\033[J'`;
