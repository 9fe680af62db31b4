/** Sizes are in pixels, as the page decides what a `rem` is. A page may set the two `--keyporter-` colours. */
export const STYLES = `
aside {
  all: initial; position: fixed; z-index: 2147483000; color-scheme: light dark;
  font: 15px/1.45 system-ui, sans-serif;
  --surface: #fff; --sunken: #f1f3f4; --border: #d5dadd; --text: #172023; --muted: #556368; --danger: #b3261e;
  --accent: var(--keyporter-accent, #0d6b64); --on-accent: var(--keyporter-on-accent, #fff);
}
@media (prefers-color-scheme: dark) {
  aside {
    --surface: #161b1d; --sunken: #232b2e; --border: #394346; --text: #e7ecee; --muted: #9daab0; --danger: #f7988f;
    --accent: var(--keyporter-accent, #55d0c0); --on-accent: var(--keyporter-on-accent, #06211e);
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
svg { width: 20px; height: 20px; fill: none; stroke: currentColor; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; }
button {
  display: grid; place-items: center; flex: none; width: 42px; height: 42px; padding: 0;
  border: 0; border-radius: 50%; background: none; color: var(--muted); cursor: pointer;
}
button:hover { background: var(--sunken); }
button:is(.chat, .send) { background: var(--accent); color: var(--on-accent); }
.chat { position: fixed; right: 20px; bottom: 20px; width: 56px; height: 56px; box-shadow: 0 6px 20px rgb(0 0 0 / 25%); }
.chat svg { width: 26px; height: 26px; }
dialog {
  position: fixed; inset: auto 20px 20px auto; width: 390px; height: min(620px, 100dvh - 40px);
  max-width: none; max-height: none; margin: 0; padding: 0; overflow: hidden; flex-direction: column;
  border: 1px solid var(--border); border-radius: 16px; background: var(--surface); color: var(--text);
  box-shadow: 0 16px 48px rgb(0 0 0 / 22%);
}
dialog[open] { display: flex; }
@media (max-width: 480px) { dialog { inset: 0; width: 100%; height: 100dvh; border: 0; border-radius: 0; } }
.top { display: flex; align-items: center; padding: 8px 8px 8px 18px; border-bottom: 1px solid var(--border); }
h2 { flex: 1; margin: 0; font-size: 16px; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.messages { flex: 1; padding: 6px 16px; overflow-y: auto; overscroll-behavior: contain; outline-offset: -2px; }
.message, .reply {
  position: relative; width: fit-content; max-width: 90%; margin: 10px 0; padding: 9px 13px;
  border-radius: 16px; overflow-wrap: anywhere; unicode-bidi: plaintext;
}
.message { margin-left: auto; border-bottom-right-radius: 5px; background: var(--accent); color: var(--on-accent); white-space: pre-wrap; }
.reply { border-bottom-left-radius: 5px; background: var(--sunken); }
.reply :is(p, h3, ul, ol, pre, table, blockquote) { margin: 0; font-size: inherit; }
.reply > :not(.speaker) + * { margin-top: 8px; }
.reply p { white-space: pre-line; }
.speaker { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
.draft:empty::after { content: "•••" / "Working on a reply"; letter-spacing: 3px; color: var(--muted); }
@media (prefers-reduced-motion: no-preference) { .draft:empty::after { animation: pulse 0.8s infinite alternate; } }
@keyframes pulse { to { opacity: 0.3; } }
ul, ol { padding-left: 22px; }
a { color: inherit; }
code, pre { font-family: ui-monospace, monospace; white-space: pre-wrap; }
blockquote { padding-left: 10px; border-left: 3px solid var(--border); }
table { display: block; overflow-x: auto; border-collapse: collapse; overflow-wrap: normal; }
th, td { padding: 4px 14px 4px 0; border-bottom: 1px solid var(--border); text-align: start; }
.problem { display: flex; align-items: center; justify-content: space-between; gap: 12px; padding: 0 14px 0 18px; color: var(--danger); font-size: 14px; }
.problem button { width: auto; height: 36px; margin-top: 6px; padding: 0 14px; border: 1px solid var(--border); border-radius: 18px; color: var(--text); font: inherit; }
.compose { display: flex; align-items: end; gap: 8px; padding: 8px 12px 0; }
textarea {
  flex: 1; min-width: 0; max-height: 140px; padding: 9px 14px; resize: none; field-sizing: content;
  border: 1px solid var(--border); border-radius: 21px; background: none; color: inherit; font: inherit; font-size: 16px;
}
textarea:focus-visible { outline-offset: -1px; }
textarea::placeholder { color: var(--muted); }
.note { margin: 6px 12px 8px; color: var(--muted); font-size: 12px; text-align: center; }
`;
