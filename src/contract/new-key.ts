/** Prints 32 random bytes. Windows has no openssl, and sh, cmd.exe and PowerShell all read these quotes alike. */
export const NEW_KEY_COMMAND = `node -p "require('crypto').randomBytes(32).toString('hex')"`;
