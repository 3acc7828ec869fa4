"""From the form to a real SMTP connection, through the installed program and its own worker."""

import email.policy
import queue
import re
import socketserver
import threading

import httpx
import pytest

from tests.aifriends.players.visitors import PASSWORD, twice


class Mailbox(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.put(email.message_from_bytes(content, policy=email.policy.default))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


@pytest.fixture
def smtp():
    with socketserver.TCPServer(("127.0.0.1", 0), Mailbox) as server:
        server.received = queue.Queue()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_reset_link_arrives_and_nothing_of_it_is_logged(program, smtp):
    server = program(EMAIL_URL=f"smtp://127.0.0.1:{smtp.server_address[1]}", SITE_URL="https://chat.example").serve()
    with httpx.Client(base_url=server.url, trust_env=False, verify=False, follow_redirects=True) as http:
        fields = {"username": "민아", "email": "mina@example.com", "adult": "on"} | twice(PASSWORD)
        for path in ("/account/sign-up", "/account/reset"):
            http.get(path)
            http.post(path, data=fields, headers={"X-CSRFToken": http.cookies["csrftoken"]}).raise_for_status()
        mail = smtp.received.get(timeout=30)
        link = re.search(r"민아\s+https://chat\.example(\S+)", mail.get_content())[1]
        assert (mail["From"], mail["To"]) == ("noreply@chat.example", "mina@example.com")
        assert "password_again" in http.get(link).text
    assert not [secret for secret in ("민아", "mina@", PASSWORD, link.split("/")[-1]) if secret in server.output]
