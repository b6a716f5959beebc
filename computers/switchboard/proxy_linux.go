package switchboard

import (
	"errors"
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"openbot/computers/inside"
)

// Proxy is for a compartment that Start started. It makes its proxy take the switchboard's connections.
func Proxy() (inside.Option, error) {
	inherited := os.NewFile(3, "switchboard")
	defer inherited.Close()
	conn, err := net.FileConn(inherited)
	if err != nil {
		return nil, fmt.Errorf("no connection to the switchboard: %w", err)
	}
	return inside.Listener(descriptorListener{conn.(*net.UnixConn)}, proxyAddress), nil
}

// descriptorListener is a listener whose connections come from the switchboard, as descriptors.
type descriptorListener struct{ *net.UnixConn }

func (h descriptorListener) Addr() net.Addr { return h.LocalAddr() }

func (h descriptorListener) Accept() (net.Conn, error) {
	control := make([]byte, unix.CmsgSpace(4))
	for {
		_, n, _, _, err := h.ReadMsgUnix(make([]byte, 1), control)
		if err != nil {
			return nil, err
		}
		// With no descriptor to spare, one connection is lost and the listener goes on.
		if conn, err := received(control[:n]); err == nil {
			return conn, nil
		}
	}
}

func received(control []byte) (net.Conn, error) {
	messages, err := unix.ParseSocketControlMessage(control)
	if err != nil || len(messages) == 0 {
		return nil, errors.New("no descriptor came")
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fds[0]), "connection")
	defer file.Close()
	return net.FileConn(file)
}
