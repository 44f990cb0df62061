package main

import (
	"sync"
	"time"
)

type priceList struct {
	mu      sync.RWMutex
	version int
}

func startPriceList(reload func(*priceList)) {
	prices := new(priceList)
	go reload(prices)
	for range 50 {
		go prices.lookUp()
	}
}

func (p *priceList) lookUp() {
	for ; ; time.Sleep(50 * time.Millisecond) {
		p.mu.RLock()
		checksum.Add(uint64(p.version))
		p.mu.RUnlock()
	}
}

func downloadPrices() int {
	time.Sleep(400 * time.Millisecond)
	return time.Now().Second()
}

func (p *priceList) reloadUnderLock() {
	for ; ; time.Sleep(100 * time.Millisecond) {
		p.mu.Lock()
		p.version = downloadPrices()
		p.mu.Unlock()
	}
}

func (p *priceList) reloadThenLock() {
	for ; ; time.Sleep(100 * time.Millisecond) {
		version := downloadPrices()
		p.mu.Lock()
		p.version = version
		p.mu.Unlock()
	}
}
